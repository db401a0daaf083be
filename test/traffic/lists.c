/* The library's own cases. nvidia/ has another program, with other lists. */
#include "traffic.h"

const traffic_case *const traffic_lists[] = {
    traffic_moves,    traffic_operations, traffic_orders,     traffic_kernels,   traffic_everyday,
    traffic_products, traffic_transforms, traffic_simulation, traffic_gradients, NULL};
