/** @file
 * The rules for what lies outside an array. The host and kernels both see this. */
#ifndef NDCUDA_API_EDGES_H
#define NDCUDA_API_EDGES_H

/** What lies beyond the ends of an axis that holds a b c d. */
typedef enum nd_edge {
    ND_EDGE_ZERO = 0, /**< 0 0 | a b c d | 0 0 */
    ND_EDGE_CLAMP,    /**< a a | a b c d | d d */
    ND_EDGE_WRAP,     /**< c d | a b c d | a b */
    ND_EDGE_SYMMETRIC /**< b a | a b c d | d c: NumPy's "symmetric", SciPy's "reflect" */
} nd_edge;

#endif
