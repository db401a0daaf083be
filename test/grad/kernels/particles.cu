// The host declares Particle.

// The last step reads what the first has stored.
void fly(nd::index<1> i, nd::view<Particle, 1> particles, real dt) {
    Particle &p = particles[i];
    p.velocity -= dt * p.position / p.mass;
    p.position += dt * p.velocity;
    p.age++;
}

// With a number that is no float, a thread that stores it and looks again needs a trail.
void age(nd::index<1> i, auto particles, real) {
    if (particles[i].mass > 0.7) particles[i].age += 2;
    particles[i].mass *= particles[i].age + 1;
}
