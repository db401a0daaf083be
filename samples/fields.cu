// `auto` parameters take any rank and any element type that the body makes sense for.
void scale(auto i, auto field, float factor) { field[i] *= factor; }

// Particle is declared for the kernel from the type that the host described.
void advance(nd::index<1> i, nd::view<Particle, 1> particles, float dt) {
    Particle &p = particles[i];
    p.position += p.velocity * dt;
}
