# Tests and checks. The top Makefile includes this.

SIMULATOR ?= test/simulator/cudasim
export PYTHON ?= python3
TEST_FLAGS ?=
ALL ?= 0

# Tests that compile much code run on one back end or none, unless ALL is 1.
SLOW_ON_CPU := pieces/* mpi/operations_* mpi/statistics_* mpi/integers_* starvation/*_compiles reduce/*_on_random_layouts \
               gradients_of_kernels/*_of_samples gradients_of_kernels/*_swapped_buffers gradients_of_operations/reductions \
               scan_packed/sums_wrap_* matmul/follows_*
SLOW_ON_SIMULATOR := device_library/* blocks/* experiments/* serving/every_* starvation/of_the_host dialect/svd_* \
                     library/matrices_* gradients_of_kernels/*_of_structs gradients_of_branches/see_writes_* gradients_of_idioms/reference_* gradients_of_idioms/calls_*
SLOW := $(if $(filter 1,$(ALL)),,bench/every_case_* $(if $(CUDASIM),$(SLOW_ON_SIMULATOR),$(SLOW_ON_CPU)))
ifndef TEST_FILTER
  TEST_FILTER = !($(subst $() ,|,$(strip large/* $(SLOW) $(WITHOUT))))
  LEFT_OUT = $(strip $(SLOW) $(WITHOUT))
endif
TEST_RUNNER ?=

.PHONY: test test-large test-samples test-numpy test-torch test-docs test-install test-shipping test-threads fuzz test-simulator test-cudasim traffic coverage \
        bench-bundles bench-diffusion bench-peers bench-pocl bench-scaling check-api record-api check-structure format check-format lint

# ---- The suite

TEST_FOLDERS := $(filter-out $(if $(filter 1,$(CUDA)),,cuda),$(notdir $(wildcard src/*))) whole support
TEST_SOURCES := $(wildcard $(patsubst %,test/%/*.c,$(TEST_FOLDERS)))
TEST_OBJECTS := $(call objects,$(TEST_SOURCES))
SUITE := $(BUILD)/test/suite
CRITERION := $(abspath $(BUILD))/criterion
criterion_flags = $$(cat $(CRITERION)/$(1))

# The suite keeps its kernels apart from the user's.
test test-large test-samples test-numpy test-torch test-docs test-shipping: export NDCUDA_CACHE_DIR ?= $(abspath $(COMMON_BUILD))/cache

$(CRITERION)/libs: test/tools/get-criterion
	test/tools/get-criterion $(@D)

$(BUILD)/obj/test/%.c.o: test/%.c $(BUILD)/settings $(CRITERION)/libs
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) -O1 -Itest -Itest/support $(CUDA_FLAGS) $(TUNING) $(call criterion_flags,cflags) -MMD -MP -c $< -o $@

# The wrappers of test/support/calls.h, for the functions of one header.
WRAPPERS := $(BUILD)/obj/wrappers
wrap = $(WRAPPERS)/$(1).o @$(WRAPPERS)/$(1).flags

$(WRAPPERS)/%.o: test/api.txt test/tools/wrap-calls test/support/calls.h $(BUILD)/settings
	@mkdir -p $(@D)
	test/tools/wrap-calls $*.h flags < $< > $(@:.o=.flags)
	test/tools/wrap-calls $*.h c < $< > $(@:.o=.c)
	$(CC) $(BASE_FLAGS) -O1 -Itest/support $(MPI_FLAGS) -c $(@:.o=.c) -o $@

$(SUITE): $(TEST_OBJECTS) $(WRAPPERS)/ndcuda.o $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(TEST_OBJECTS) $(call wrap,ndcuda) $(USE_LIBRARY) $(CUDA_LIBS) $(call criterion_flags,libs) -pthread -o $@

# Tests run side by side, so OpenMP's idle threads must sleep and not spin.
RUN_SUITE = OMP_WAIT_POLICY=passive $(FIND_CRITERION) $(TEST_RUNNER) $(SUITE) --jobs $(JOBS) $(TEST_FLAGS)
FIND_CRITERION = LD_LIBRARY_PATH="$$(echo $$LD_LIBRARY_PATH $(call criterion_flags,library-path) | tr " " :)"

ifeq ($(MPI),1)
RANKS_SOURCES := $(wildcard test/programs/ranks/*.c)
$(call objects,$(RANKS_SOURCES)): TUNING := $(MPI_FLAGS)

$(BUILD)/test/ranks: $(call objects,$(RANKS_SOURCES) test/support/allocations.c test/support/calls.c) $(WRAPPERS)/ndcuda_mpi.o $(MPI_SHARED)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) -rdynamic $(filter %.c.o,$^) $(call wrap,ndcuda_mpi) $(USE_LIBRARY) $(USE_MPI) $(CUDA_LIBS) -o $@

$(SUITE): | $(BUILD)/test/ranks $(MPI_SAMPLE) $(MPI_BENCH)
endif

$(BUILD)/test/late $(BUILD)/test/stacks $(BUILD)/test/threads $(BUILD)/test/scaling: $(BUILD)/test/%: test/programs/%/main.c $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $< $(LINK_FLAGS) $(USE_LIBRARY) -pthread -o $@

$(BUILD)/test/shipped: $(wildcard test/programs/shipped/*.[ch]) $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(filter %.c,$^) $(LINK_FLAGS) $(USE_LIBRARY) -o $@

$(BUILD)/test/scaling-archives: test/programs/scaling/archives.c $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $< $(LINK_FLAGS) $(USE_LIBRARY) -o $@

$(BUILD)/test/seams: test/programs/seams/main.c $(STATIC)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) -Isrc -Ikernels $^ $(LINK_FLAGS) $(LIBS) -o $@

$(SUITE): | $(BUILD)/test/threads $(BUILD)/test/stacks $(BUILD)/test/seams $(BUILD)/test/late $(BUILD)/test/shipped

test: $(SUITE) $(TOOL)
	$(RUN_SUITE) --filter '$(TEST_FILTER)'
	$(if $(LEFT_OUT),@echo 'SKIPPED: $(LEFT_OUT)$(if $(SLOW), (ALL=1 runs the slow ones))')

test-large: $(SUITE)
	$(RUN_SUITE) --jobs 1 --filter 'large/*'

WAS_SKIPPED = [ $$? = 77 ]

test-samples: $(SAMPLES)
	@mkdir -p $(BUILD)/output
	@cd $(BUILD)/output && for sample in $(abspath $(SAMPLES)); do \
	    echo "sample $${sample##*/}"; $$sample > $${sample##*/}.txt || $(WAS_SKIPPED) || exit 1; done

test-numpy test-torch: test-%: $(SHARED)
	$(PYTHON) samples/dlpack.py $(abspath $(SHARED)) $* || $(WAS_SKIPPED)

test-docs: $(TOOL) $(MPI_SHARED)
	$(PYTHON) test/tools/docs.py $(BUILD) $(MPI_FLAGS) $(USE_MPI)

test-install: dist
	+test/tools/check-install $(BUILD)/ndcuda-$(VERSION).tar.gz $(if $(filter 1,$(CUDA)),$(NVCC) $(if $(filter 1,$(ALL)),all,90))

# ---- libFuzzer. Types are never freed, so it runs in batches, each in a new process.

FUZZ_SECONDS ?= 60
FUZZ := $(BUILD)/fuzz

FUZZ_FORMATS ?= npy $(if $(filter 1,$(JSON)),safetensors) $(if $(filter 1,$(CSV)),csv) raw
FUZZERS := $(patsubst test/programs/fuzz/%.c,$(BUILD)/%,$(wildcard test/programs/fuzz/*.c))

# Each is the arguments of a printf that writes a valid file.
FUZZ_SEED_npy := "\223NUMPY\1\0\120\0%-80s%64s" "{'descr':[('a','>i2'),('b','<f8',(2,))],'fortran_order':True,'shape':(1,2)}" ""
FUZZ_SEED_safetensors := "\157\0\0\0\0\0\0\0%s%6s" '{"a":{"dtype":"BF16","shape":[1,2],"data_offsets":[0,4]},"b":{"dtype":"BOOL","shape":[2],"data_offsets":[4,6]}}' ""
FUZZ_SEED_csv := 'Title\r\n"x";y\r\n1,5;-2e3\r\n;NaN\r\n'
FUZZ_SEED_raw := '\2\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0'

define run_fuzzer
@mkdir -p $(FUZZ)/corpus-$(1)
printf $(FUZZ_SEED_$(1)) > $(FUZZ)/corpus-$(1)/seed
cd $(FUZZ) && ./$(1) corpus-$(1) $(addprefix -dict=,$(realpath test/programs/fuzz/$(1).dict)) -max_len=1024 -fork=1 -ignore_ooms=0 -ignore_timeouts=0 -max_total_time=$(FUZZ_SECONDS)

endef

fuzz:
	$(MAKE) BUILD=$(FUZZ) CC=clang CUDA=0 PNG=0 ZIP=0 SANITIZE=address,undefined,fuzzer-no-link $(FUZZ_FORMATS:%=$(FUZZ)/%)
	$(foreach format,$(FUZZ_FORMATS),$(call run_fuzzer,$(format)))

$(FUZZERS): $(BUILD)/%: test/programs/fuzz/%.c test/programs/fuzz/memory.h $(STATIC)
	$(CC) $(BASE_FLAGS) -Isrc -fsanitize=fuzzer $< $(STATIC) $(LIBS) -o $@

# ---- The CUDA back end with no GPU. Kernels compiled here run only here, so they get their own cache.

FIND_TOOLKIT = PATH="$(CUDA_HOME)/bin:$$PATH"
SIMULATE = $(FIND_TOOLKIT) NDCUDA_DEVICE=cuda NDCUDA_CACHE_DIR=$(abspath $(COMMON_BUILD))/cache-simulated $(SIMULATOR)

CAN_SIMULATE := $(and $(wildcard $(SIMULATOR)),$(filter 1,$(CUDA)),$(wildcard $(CUDA_LIB)/libcudart.so.13))

# For SANITIZE=thread, which cannot see how OpenMP's own threads are ordered.
RUN_THREADS = env OMP_NUM_THREADS=1 NDCUDA_CACHE_DIR=$(BUILD)/cache-threads $<
test-threads: $(BUILD)/test/threads
	rm -rf $(BUILD)/cache-threads
	$(RUN_THREADS)
	$(if $(CAN_SIMULATE),$(SIMULATE) $(RUN_THREADS),@echo "SKIPPED: threads on the simulator")

# What lesser cards and drivers may do; test/simulator/README.md explains each.
LESSER_CARD := CUDASIM_SHARED_KB=64 CUDASIM_CONCURRENT_MANAGED=0 CUDASIM_LATE_PAGEABLE=1 CUDASIM_DEVICE_POINTERS=1

ifneq ($(CAN_SIMULATE),)
test-cudasim:
	$(FIND_TOOLKIT) $(SIMULATOR) test/simulator/test/run

test-simulator: $(SUITE) $(TOOL) $(SAMPLES)
	CUDASIM_LEAKS=1 CUDASIM_RACES=1 $(SIMULATE) $(MAKE) test test-samples
	CUDASIM_LEAKS=1 CUDASIM_DEVICES=2 CUDASIM_SEED=1 $(LESSER_CARD) $(SIMULATE) $(MAKE) test WITHOUT='pieces/* flat/* making/* serving/* starvation/*host*'
else
test-simulator test-cudasim:
	@echo "SKIPPED: $@ needs a CUDA 13 build, and the simulator at SIMULATOR=$(SIMULATOR)"
endif

test-shipping: $(TOOL) $(SAMPLES)
	$(FIND_TOOLKIT) test/tools/check-shipping $(BUILD) $(if $(CAN_SIMULATE),$(abspath $(SIMULATOR)))

include test/traffic/traffic.mk
include test/differential/differential.mk

# ---- The lines of src/ that the suite reaches, on both back ends

COVERED := $(BUILD)/coverage
COVER = $(MAKE) BUILD=$(COVERED) COMMON_BUILD=$(COMMON_BUILD) CFLAGS='-O1 --coverage -fprofile-update=atomic -fno-inline' LDFLAGS=--coverage

coverage:
	rm -f $$(find $(BUILD) -name '*.gcda')
	$(COVER) test ALL=1
	$(COVER) test-simulator ALL=1
	gcovr --root . --filter src/ $(COVERED)/obj/src --fail-under-line 90 --txt --html-details $(COVERED)/index.html

# ---- Benchmarks besides the tool's

bench-scaling: $(BUILD)/test/scaling $(BUILD)/test/scaling-archives
	$<
	$(BUILD)/test/scaling-archives

$(BUILD)/test/first_step.so: test/programs/first_step/main.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) -shared -fPIC $< -o $@

bench-bundles: $(TOOL) $(BUILD)/samples/heat $(BUILD)/test/first_step.so
	$(PYTHON) -B test/bundle/format/costs.py $(BUILD) $(BENCH_FLAGS)

bench-peers: $(TOOL)
	$(PYTHON) -B test/peers/compare.py $(TOOL) $(BUILD) $(BENCH_FLAGS) || $(WAS_SKIPPED)

bench-diffusion: $(TOOL)
	$(if $(shell $(PYTHON) -c 'import numpy' 2>&1),@echo "SKIPPED: $@ needs NumPy",$(PYTHON) -B test/peers/diffusion.py $(TOOL))

HAS_OPENCL := $(filter 1,$(call found,OpenCL))

$(BUILD)/test/with_pocl: test/peers/with_pocl.c $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(call package,cflags,OpenCL) $< $(LINK_FLAGS) $(USE_LIBRARY) $(call package,libs,OpenCL) -o $@

# OpenMP's idle threads must not spin while PoCL's work.
bench-pocl: $(if $(HAS_OPENCL),$(BUILD)/test/with_pocl)
	$(if $(HAS_OPENCL),OMP_WAIT_POLICY=passive $< src/cli/bench/raw_kernels.cu || $(WAS_SKIPPED),@echo "SKIPPED: $@ needs ocl-icd-opencl-dev and pocl-opencl-icd")

# ---- A real GPU

GPU_STAGES := suite large samples sanitizer simulator stand-ins bench peers
.PHONY: gpu-check $(GPU_STAGES:%=gpu-check-%)

gpu-check:
	@MAKE="$(MAKE)" BUILD="$(BUILD)" test/tools/gpu-check $(GPU_STAGES)

$(GPU_STAGES:%=gpu-check-%): gpu-check-%:
	@MAKE="$(MAKE)" BUILD="$(BUILD)" test/tools/gpu-check $*

# ---- The interface, and the shape of the code

check-api record-api: $(SHARED) $(MPI_SHARED)
	$(PYTHON) test/tools/api.py $(if $(filter record-api,$@),--record) $^ -- $(MPI_FLAGS)

check-structure: $(TOOL) $(TEST_OBJECTS)
	test/tools/check-structure $(BUILD)

# ---- Format and lint

FORMATTED = $(shell find include src kernels samples test -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' -o -name '*.cpp')
LINTED := $(filter %.c,$(LIBRARY_SOURCES) $(TOOL_SOURCES)) $(wildcard src/io/no_*.c src/cli/*/no_*.c $(patsubst %,test/programs/%/*.c,first_step fuzz late seams shipped stacks scaling threads) test/traffic/*.c) $(SAMPLE_SOURCES) $(TEST_SOURCES) \
          $(if $(MPI_SOURCES),$(MPI_SOURCES) $(RANKS_SOURCES) src/cli/mpi/bench.c samples/heat_mpi.c)
LINTED += $(if $(HAS_OPENCL),test/peers/with_pocl.c) $(if $(CAN_SIMULATE),$(wildcard test/simulator/*/*.cpp test/simulator/test/*.c))
PYTHON_SOURCES = $(shell find src samples test -name '*.py') test/simulator/gpu-counts

GRID_FORMS := ROWS PHASES FIBRES

format:
	clang-format -i $(FORMATTED)
	$(PYTHON) -m ruff format -q --no-cache $(PYTHON_SOURCES)

check-format:
	clang-format --dry-run --Werror $(FORMATTED)
	$(PYTHON) -m ruff format -q --no-cache --diff $(PYTHON_SOURCES)

lint: $(LINTED:%=$(BUILD)/lint/%.ok) $(BUILD)/lint/kernels.ok $(GRID_FORMS:%=$(BUILD)/lint/grid-%.ok) $(patsubst %,$(BUILD)/lint/grad-%.ok,duals count trail)
	shellcheck .ci/run src/cuda/rename-symbols $(filter-out %.py,$(wildcard test/tools/*)) test/simulator/cudasim test/simulator/test/run
	$(PYTHON) -m ruff check -q --no-cache $(PYTHON_SOURCES)
	$(PYTHON) -m mypy --strict --no-error-summary --cache-dir $(BUILD)/lint/mypy $(filter-out test/%,$(PYTHON_SOURCES))

# The analyser's default budget for a function takes five times as long.
$(BUILD)/lint/%.c.ok: %.c .clang-tidy $(BUILD)/headers.inc $(CRITERION)/libs | $(BUILD)/sources.inc
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- -Xclang -analyzer-config -Xclang max-nodes=40000 -std=c11 -D_GNU_SOURCE -Iinclude -Itest -Itest/support $(SOURCE_FLAGS) $(MPI_FLAGS) $(call criterion_flags,cflags) 2> $@.log
	@touch $@

$(BUILD)/lint/errors.inc: test/simulator/tools/list_errors.cpp
	$(MAKE) -C test/simulator CUDA=$(CUDA_HOME) OUT=$(abspath $(@D)) $(abspath $@)

$(BUILD)/lint/test/simulator/%.cpp.ok: test/simulator/%.cpp .clang-tidy $(wildcard test/simulator/*/*.h) $(BUILD)/lint/errors.inc
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- -std=c++20 -I$(BUILD)/lint $(CUDA_FLAGS) -DREAL_NVRTC='""' 2> $@.log
	@touch $@

# The embedded headers, as the CPU's compiler sees them.
$(BUILD)/lint/kernels.ok: $(EMBEDDED) .clang-tidy
	@mkdir -p $(@D)
	printf '#include "%s"\n' $(filter-out ndk/grid/% ndk/grad/% ndk/entry/hosted.cuh ndk/entry/for_each.cuh ndk/entry/for_blocks.cuh ndk/dialect/cpu_builtins.cuh,$(patsubst kernels/%,%,$(filter kernels/%.cuh,$(EMBEDDED)))) > $@.cpp
	clang-tidy --quiet --config-file=.clang-tidy $@.cpp -- -std=c++20 -DND_JIT -Iinclude -Ikernels 2> $@.log
	@touch $@

# Those of raw kernels, in each form. Only with fibres is there the whole of CUDA's library.
GRID_PARTS_PHASES := phases
GRID_PARTS_FIBRES := sync atomic device packed half bfloat16 groups complex constants handles
$(BUILD)/lint/grid-%.ok: $(EMBEDDED) .clang-tidy
	@mkdir -p $(@D)
	printf '#include "ndk/grid/%s.cuh"\n' $(if $(filter FIBRES,$*),hosted) thread $(GRID_PARTS_$*) language > $@.cpp
	printf 'inline void k(int *) {}\nconstexpr auto nd_raw_kernel = k;\n#include "ndk/grid/entry.cuh"\n' >> $@.cpp
	clang-tidy --quiet --config-file=.clang-tidy $@.cpp -- -std=c++20 -DND_JIT -DND_GRID -DND_$* \
	    $(if $(filter FIBRES,$*),-DND_HOSTED -DND_CHECKED -DND_WATCHED) -Iinclude -Ikernels 2> $@.log
	@touch $@

# Those of backward kernels, in each style.
GRAD_FLAGS_duals := -DND_DUALS -DND_SUM_TYPE=float -DND_KEEPS=true -DND_CODE_TYPE=uint32_t
GRAD_FLAGS_count := $(GRAD_FLAGS_duals) -DND_COUNTING
$(BUILD)/lint/grad-%.ok: $(EMBEDDED) .clang-tidy
	@mkdir -p $(@D)
	printf '#include "%s.cuh"\n' ndk/grad/$*_entry $(if $(filter count,$*),,$(addprefix ndcuda/,linalg lerp point_grid) ndk/grad/library ndk/grad/formula) > $@.cpp
	clang-tidy --quiet --config-file=.clang-tidy $@.cpp -- -std=c++20 -DND_JIT -DND_GRADIENT -DND_SINKS=8 $(GRAD_FLAGS_$*) -Iinclude -Ikernels 2> $@.log
	@touch $@

-include $(wildcard $(BUILD)/obj/test/*/*.d $(BUILD)/obj/test/*/*/*.d)
