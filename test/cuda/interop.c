/* ndcuda beside a program's own CUDA calls. */
#include "../../src/io/dlpack.h"
#include "support.h"

#include <cuda_runtime_api.h>
#include <ndcuda_grad.h>

static void require_gpu(void) { require_gpus(1); }

TestSuite(interop, .init = require_gpu, .fini = clean_up, .timeout = 300);

#define CUDA_OK(call) cr_assert_eq((call), cudaSuccess)

Test(interop, plain_cuda_calls_are_ordered_with_the_default_queue) {
    nd_array a = field(nd_i32, ND_EXTENT(2));
    int32_t got[2];
    OK(nd_fill(nd_on(a, keep_queue(nd_queue_create(NULL))), 3));
    CUDA_OK(cudaMemcpy(got, nd_data(a), sizeof got, cudaMemcpyDeviceToHost));
    cr_assert(got[0] == 3 && got[1] == 3);
    CUDA_OK(cudaMemsetAsync(nd_data(a), 0xff, 4, NULL));
    HOLDS(nd_on(a, keep_queue(nd_queue_create(NULL))), int32_t, -1, 3);
}

Test(interop, a_borrower_writes_only_after_a_tape_has_copied_what_it_needs) {
    const nd_queue queue = keep_queue(nd_queue_create(NULL));
    cudaStream_t stream;
    CUDA_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int exports = 0; exports < 2; exports++) {
        const nd_view a = field(nd_f32, ND_EXTENT(2)), x = nd_on(a, queue),
                      loss = nd_on(field(nd_f32, ND_SCALAR), queue);
        OK(nd_fill(x, 3));
        const nd_tape tape = nd_tape_begin(&x, 1);
        OK(nd_reduce_eval(loss, ND_SUM, "a * a", x));
        OK(nd_tape_end(tape));
        dl_tensor *tensor = exports ? nd_to_dlpack(x, stream) : NULL;
        CUDA_OK(cudaMemsetAsync(tensor ? tensor->data : nd_data(a), 0, 8, tensor ? stream : NULL));
        CUDA_OK(cudaStreamSynchronize(tensor ? stream : NULL));
        OK(nd_backward(tape, loss));
        HOLDS(nd_gradient(tape, x), float, 6, 6);
        OK(nd_tape_free(tape));
        if (tensor) tensor->deleter(tensor);
    }
    CUDA_OK(cudaStreamDestroy(stream));
}

static void release_device(void *pointer) { CUDA_OK(cudaFree(pointer)); }
static void release_pinned(void *pointer) { CUDA_OK(cudaFreeHost(pointer)); }

Test(interop, wrap_tells_the_kind_of_memory_and_releases_it_after_use) {
    void *pointers[3];
    CUDA_OK(cudaMalloc(&pointers[ND_DEVICE], 8));
    CUDA_OK(cudaMallocManaged(&pointers[ND_MANAGED], 8, cudaMemAttachGlobal));
    CUDA_OK(cudaMallocHost(&pointers[ND_STAGING], 8));
    FAILS(nd_wrap(pointers[0], nd_i32, ND_SCALAR, NULL, &(nd_options){.memory = ND_HOST}).status,
          ND_ERR_DEVICE, "cannot reach");
    FAILS(nd_wrap(pointers, nd_i32, ND_SCALAR, NULL, &(nd_options){.memory = ND_DEVICE}).status,
          ND_ERR_DEVICE, "cannot reach");
    for (nd_memory memory = ND_DEVICE; memory < ND_HOST; memory++) {
        nd_array result = field(nd_i32, ND_EXTENT(2));
        nd_array a =
            nd_wrap_owned(pointers[memory], nd_i32, result.extent, NULL, NULL,
                          memory == ND_STAGING ? release_pinned : release_device, pointers[memory]);
        cr_assert(nd_memory_of(a) == memory && strcmp(nd_device_of(a), "cuda:0") == 0);
        OK(nd_fill(a, 6));
        OK(nd_copy(nd_on(result, keep_queue(nd_queue_create(NULL))), a));
        OK(nd_free(a));
        HOLDS(result, int32_t, 6, 6);
    }
}

Test(interop, a_pinned_buffer_can_be_reused_as_soon_as_write_returns) {
    nd_array a = field(nd_i32, ND_EXTENT(2));
    int32_t *pinned = nd_host_data(field_in(ND_STAGING, nd_i32, a.extent));
    pinned[1] = 5;
    OK(nd_write(a, pinned, 8));
    pinned[1] = 6;
    HOLDS(a, int32_t, 0, 5);
}

Test(interop, a_handled_failure_leaves_no_cuda_error_behind) {
    FAILS(nd_field(nd_u8, ND_EXTENT(1LL << 50)).status, ND_ERR_MEMORY, "out of memory");
    CUDA_OK(cudaGetLastError());
}

Test(interop, the_callers_current_device_is_kept) {
    require_gpus(2);
    int current = -1;
    CUDA_OK(cudaSetDevice(1));
    HOLDS(keep(nd_allocate(nd_i32, ND_SCALAR, &(nd_options){.queue = nd_default_queue("cuda:0")})),
          int32_t, 0);
    CUDA_OK(cudaGetDevice(&current));
    cr_assert_eq(current, 1);
}

Test(interop, a_kernel_may_include_the_toolkits_headers) {
    nd_array out = field(nd_f32, ND_SCALAR);
    OK(nd_for_each(kernel_of("#include <cuda_fp16.h>\nvoid k(nd::index<0>, auto v) { v() = "
                             "__half2float(__float2half(2049.f)); }"),
                   ND_SCALAR, out));
    HOLDS(out, float, 2048);
}

Test(interop, random_words_are_those_of_curand) {
    nd_kernel compare = kernel_of(
        "#include <curand_kernel.h>\n"
        "void k(nd::index<1> i, auto words, auto wrong, uint64_t seed, uint64_t offset) {\n"
        "  curandStatePhilox4_32_10_t state; curand_init(seed, i[0], offset, &state); nd::rng "
        "own(seed, i[0], offset);\n"
        "  for (int n = 0; n < words.extent(0); n++) {\n"
        "    unsigned word = curand(&state);\n"
        "    if (i[0] == 0) words(n) = word;\n"
        "    if (own.bits() != word) wrong() = 1; } }");
    nd_array wanted = field(nd_u32, ND_EXTENT(99)), wrong = field(nd_i32, ND_SCALAR);
    const uint64_t offsets[] = {0, 1, 6, (1ULL << 34) - 41};
    for (int i = 0; i < 4; i++) {
        nd_rng rng = {random_bits(), offsets[i]};
        OK(nd_for_each(compare, ND_EXTENT(3), wanted, wrong, rng.seed, rng.offset));
        for (nd_memory memory = ND_DEVICE; memory <= ND_HOST; memory += ND_HOST) {
            nd_array got = field_in(memory, nd_u32, wanted.extent);
            OK(nd_random_bits(got, &(nd_rng){rng.seed, rng.offset}));
            HOLDS_BYTES(got, contents(wanted), 4 * 99);
        }
    }
    HOLDS(wrong, int32_t, 0);
}

Test(interop, an_export_is_finished_on_the_consumers_stream) {
    nd_queue second = keep_queue(nd_queue_create(NULL));
    nd_array a = field(nd_i32, ND_EXTENT(2));
    int32_t *got = nd_host_data(field_in(ND_STAGING, nd_i32, a.extent));
    cudaStream_t consumer;
    CUDA_OK(cudaStreamCreateWithFlags(&consumer, cudaStreamNonBlocking));
    OK(nd_fill(nd_on(a, second), 9));
    dl_tensor *tensor = nd_to_dlpack(a, consumer);
    CUDA_OK(cudaMemcpyAsync(got, tensor->data, 8, cudaMemcpyDefault, consumer));
    CUDA_OK(cudaStreamSynchronize(consumer));
    cr_assert(got[0] == 9 && got[1] == 9);
    CUDA_OK(cudaMemsetAsync(tensor->data, 0, 8, consumer)); /* Still pending at the free. */
    tensor->deleter(tensor);
    OK(nd_free(a));
    CUDA_OK(cudaStreamDestroy(consumer));
}

Test(interop, host_visible_memory_can_be_exported_as_the_cpus) {
    for (nd_memory memory = ND_MANAGED; memory <= ND_STAGING; memory++) {
        const nd_array a = field_in(memory, nd_i32, ND_SCALAR);
        OK(nd_fill(a, 4));
        const nd_array plain = keep(
            nd_wrap(nd_host_data(a), a.type, a.extent, a.stride, &(nd_options){.memory = ND_HOST}));
        dl_tensor *tensor = nd_to_dlpack(plain, NULL);
        cr_assert(tensor->device_type == DL_CPU && *(int32_t *)tensor->data == 4);
        tensor->deleter(tensor);
    }
}

Test(interop, a_users_stream_serves_as_a_queue_and_survives_it) {
    cudaStream_t streams[2] = {NULL};
    CUDA_OK(cudaStreamCreateWithFlags(&streams[1], cudaStreamNonBlocking));
    for (int i = 0; i < 2; i++) {
        nd_queue queue = nd_queue_from_stream(streams[i]);
        nd_array a = keep(nd_allocate(nd_u8, ND_EXTENT(2), &(nd_options){.queue = queue}));
        cr_assert_eq(nd_queue_stream(queue), i ? streams[i] : cudaStreamLegacy);
        OK(nd_fill(a, 1));
        CUDA_OK(cudaMemsetAsync(nd_data(a), 2, 1, streams[i]));
        OK(nd_queue_free(queue));
        HOLDS(a, uint8_t, 2, 1);
    }
    CUDA_OK(cudaStreamDestroy(streams[1]));
    FAILS(nd_queue_from_stream(cudaStreamPerThread).status, ND_ERR_UNSUPPORTED, "each thread");
    cr_assert(!nd_queue_stream(nd_default_queue("cpu")) && nd_last_status() == ND_ERR_UNSUPPORTED);
}
