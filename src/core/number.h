/* Scalars of any type on the host: reading, range checks and rounding. */
#ifndef NDI_NUMBER_H
#define NDI_NUMBER_H

#include "core/type.h"

/* A long double holds every 64-bit integer and every double exactly. */
typedef struct ndi_number {
    long double real, imaginary;
} ndi_number;

ndi_number ndi_number_load(const nd_type *scalar, const void *bytes);

/* Stores `number` in every scalar inside an element of `type`. Fails if one cannot hold it. */
nd_status ndi_number_store(const nd_type *type, ndi_number number, void *bytes);

/* The least and greatest values of a bool or integer type. */
long double ndi_least_of(const nd_type *integer);
long double ndi_greatest_of(const nd_type *integer);

#endif
