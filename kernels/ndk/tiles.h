/* The tiles of tiles.cuh. This file is both C and C++. */
#ifndef NDCUDA_TILES_H
#define NDCUDA_TILES_H

enum { NDK_GPU_TILE_SIDE = 32, NDK_CPU_TILE_HEIGHT = 64 };

#endif
