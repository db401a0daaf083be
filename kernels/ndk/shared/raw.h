/* How a kernel wants each argument, as its compiled code tells the host. A per-element function
 * tells only of numbers that may not fit. This file is both C and C++. */
#ifndef NDCUDA_RAW_H
#define NDCUDA_RAW_H

enum ndk_parameter {
    NDK_MISMATCH,
    NDK_AS_PASSED,
    NDK_AS_VIEW,
    NDK_AS_POINTER,
    NDK_AS_BOOL,
    NDK_AS_F16,
    NDK_AS_BF16,
    NDK_AS_FLOAT,
    NDK_AS_DOUBLE,
    NDK_AS_INTEGER /* Plus 2 * log2(bytes), plus 1 if it is unsigned. */
};

enum { NDK_MAX_PARAMETERS = 48, NDK_DEFAULT_STEP = 16 };

typedef struct ndk_raw_parameter {
    unsigned bytes;
    unsigned target_bytes, target_alignment; /* Of what a pointer or a view points to. */
    unsigned is_read_only;                   /* That is const. */
} ndk_raw_parameter;

/* A raw source's `nd_raw_parameters`. Where there are fewer arguments, `nd_raw_defaults` holds the
 * rest in order, each at a multiple of NDK_DEFAULT_STEP. */
typedef struct ndk_raw_table {
    unsigned char ways[NDK_MAX_PARAMETERS]; /* An ndk_parameter for each argument. */
    int count;
    int is_unique; /* Any arguments would have picked this function. */
    ndk_raw_parameter parameters[NDK_MAX_PARAMETERS];
} ndk_raw_table;

/* A variable, which is one item or an array of them. */
typedef struct ndk_variable {
    long bytes, item_bytes;
    int scalar; /* The ndk_parameter of what an item is all made of, or NDK_MISMATCH. */
    int is_char, is_const;
    int takes_struct; /* An item has the layout of the struct that was asked about. */
} ndk_variable;

#endif
