/* This file is both C and C++. */
#ifndef NDCUDA_EVAL_H
#define NDCUDA_EVAL_H

/* The side of a tile in which operands that are dense along different axes meet. */
enum { NDK_GPU_EVAL_TILE = 32, NDK_CPU_EVAL_TILE = 64 };

#endif
