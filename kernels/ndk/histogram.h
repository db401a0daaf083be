/* This file is both C and C++. */
#ifndef NDCUDA_HISTOGRAM_H
#define NDCUDA_HISTOGRAM_H

/* Bin k starts at low + k * step. `scale` is 1 / step. */
typedef struct ndk_bins {
    double low, high, step, scale;
    int count;
} ndk_bins;

#endif
