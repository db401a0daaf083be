#pragma once
#include "helpers.cuh"

#define HALF 0.5f
#define RELU(x) ((x) > 0 ? (x) : 0)

template <class T> T mix(T a, T b, T t) { return a + (b - a) * t; }

// The library has another function of this name.
inline real lerp(real a, real b, real t) { return a * b * t; }
