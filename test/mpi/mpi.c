/* Distributed fields. The scenarios are in test/programs/ranks/. */
#include "allocations.h"
#include "bundle/shipping.h"

static void prepare(void) {
    require_part("mpi");
    static const char *const settings[][2] = {
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
        {"OMPI_MCA_mpi_yield_when_idle", "1"},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "^tcp,openib,ofi,uct"},
        {"MPIEXEC_TIMEOUT", "120"},
        {"LSAN_OPTIONS", "detect_leaks=0"} /* MPI's own. */};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        setenv(settings[i][0], settings[i][1], 1);
    setenv("OMPI_MCA_orte_tmpdir_base", temporary(""),
           1); /* Two that start at once would clash in /tmp. */
}

TestSuite(mpi, .init = prepare, .fini = clean_up, .timeout = 300);

#define MPIRUN(ranks, program, ...) RUN("mpirun", "-np", #ranks, built(program), __VA_ARGS__)
#define PASSES(ranks, scenario) ENDS(MPIRUN(ranks, "test/ranks", scenario), 0, "passed")

Test(mpi, halos_hold_the_neighbours_cells) {
    PASSES(1, "halos");
    PASSES(3, "halos");
    PASSES(4, "halos");
}

Test(mpi, a_cuda_aware_mpi_is_given_device_memory) {
    require_gpus(1);
    PASSES(4, "direct_halos");
}

Test(mpi, device_memory_is_staged_unless_mpi_surely_takes_it) {
    require_gpus(1);
    PASSES(2, "awareness");
}

Test(mpi, each_rank_adds_to_one_bundle) {
    if (on_gpu()) cr_skip_test("runs with the CPU as the default device");
    write_temporary("k.cu", "void k(nd::index<1> i, auto out) { out[i] = 1; }");
    const char *tool = built("bin/ndcuda");
    ENDS(RUN(tool, "bundle", "app.ndb", "--for", PLAINEST_CPU, "--", "mpirun", "-np", "1", tool,
             "run", "k.cu", "k", "zeros:i32:4", ":", "-np", "1", tool, "run", "k.cu", "k",
             "zeros:u8:4"),
         0, "");
    ENDS(TOOL("bundle", "app.ndb"), 0, "k(index<1>, view<i32, 1>)");
    ENDS(TOOL("bundle", "app.ndb"), 0, "k(index<1>, view<u8, 1>)");
}

Test(mpi, the_grid_with_the_least_exchange_is_chosen) { PASSES(4, "grids"); }

Test(mpi, operations_match_those_on_a_whole_array) { PASSES(4, "operations"); }

Test(mpi, integers_wrap_or_saturate_alike_on_any_number_of_ranks) {
    PASSES(1, "overflows");
    PASSES(3, "overflows");
}

Test(mpi, statistics_are_those_of_the_whole_field) { PASSES(2, "statistics"); }

Test(mpi, a_file_is_that_of_the_whole_array_and_suits_any_number_of_ranks) { PASSES(4, "files"); }

Test(mpi, bad_fields_fail_alike_on_every_rank) { PASSES(3, "bad_fields"); }

Test(mpi, bad_files_fail_alike_and_leave_the_old_one_whole) { PASSES(3, "bad_files"); }

Test(mpi, a_gradient_through_another_rank_is_refused) { PASSES(2, "tapes"); }

Test(mpi, every_call_fails_in_its_own_name) { PASSES(2, "names"); }

Test(mpi, files_work_through_romio_too) {
    if (!strstr(RUN("ompi_info").out, "romio")) cr_skip_test("needs an Open MPI that has ROMIO");
    setenv("OMPI_MCA_io", "^ompio", 1);
    PASSES(4, "files");
    PASSES(3, "bad_files");
}

Test(mpi, a_rank_holds_only_its_block_and_bounded_buffers) {
    if (on_gpu() || !watch_allocations())
        cr_skip_test("measures the host's memory, with no GPU or sanitizer");
    PASSES(4, "bounded_memory");
}

Test(mpi, heat_is_the_same_on_any_number_of_ranks_and_either_device) {
    ENDS(
        RUN("env", "NDCUDA_DEVICE=cpu", "mpirun", "-np", "1", built("samples/heat_mpi"), "cpu.npy"),
        0, "1 x 1 ranks");
    ENDS(MPIRUN(1, "samples/heat_mpi", "1.npy"), 0, "1 x 1 ranks");
    ENDS(MPIRUN(2, "samples/heat_mpi", "2.npy"), 0, "1 x 2 ranks");
    ENDS(MPIRUN(3, "samples/heat_mpi", "3.npy"), 0, "1 x 3 ranks");
    ENDS(MPIRUN(4, "samples/heat_mpi", "4.npy"), 0, "1 x 4 ranks");
    ENDS(RUN("diff", "--from-file=cpu.npy", "1.npy", "2.npy", "3.npy", "4.npy"), 0, "");
}

Test(mpi, the_benchmark_agrees_with_plain_mpi) {
    ENDS(MPIRUN(2, "bin/ndcuda-bench-mpi", "30"), 0, "columns            256");
}
