# `make` builds the library, the tool and the samples. docs/building.md lists targets and variables.

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
WERROR ?= 0
SANITIZE ?=
JOBS ?= $(shell n=$$(nproc); echo $$((n < 8 ? n + 1 : 8)))

# A first build is parallel unless -j says otherwise. Several goals may rely on their order.
ifeq ($(MAKELEVEL)$(filter-out all run test install,$(MAKECMDGOALS))$(word 2,$(MAKECMDGOALS))$(filter -j%,$(MAKEFLAGS)),0)
  MAKEFLAGS += -j$(JOBS)
endif

version_part = $(shell sed -n 's/^.define ND_VERSION_$(1) //p' include/ndcuda.h)
MAJOR := $(call version_part,MAJOR)
VERSION := $(MAJOR).$(call version_part,MINOR).$(call version_part,PATCH)

# The C files of some folders of src/, at any depth.
sources_in = $(foreach folder,$(1),$(sort $(shell find src/$(folder) -name '*.c' ! -name '.*')))

# ---- The CUDA Toolkit, if there is one of version 12.8 or later

ifeq ($(CUDA_HOME),)
  CUDA_HOME := $(patsubst %/bin/nvcc,%,$(or $(realpath $(shell command -v nvcc)),/usr/local/cuda))
endif
NVCC := $(CUDA_HOME)/bin/nvcc
CUDA_LIB := $(firstword $(wildcard $(CUDA_HOME)/lib64) $(CUDA_HOME)/lib)
CUDA_USABLE := $(shell $(NVCC) --version 2>/dev/null | \
                 awk -F'release |[.,]' '/release/ { print ($$3 * 100 + $$4 >= 1208) }')
CUDA ?= $(or $(CUDA_USABLE),0)

ifeq ($(CUDA),1)
  ifneq ($(CUDA_USABLE),1)
    $(error CUDA=1 needs CUDA Toolkit 12.8 or later, and $(NVCC) is not that. Set CUDA_HOME)
  endif
  KNOWN_ARCHS := $(shell $(NVCC) --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$$/\1/p' | sort -n)
  LOCAL_ARCHS := $(filter $(KNOWN_ARCHS),$(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d . | sort -n))
  # What is installed may run anywhere, and what `make traffic` counts is an H100's code.
  ifndef CUDA_ARCH
    CUDA_ARCH := $(or $(if $(filter install,$(MAKECMDGOALS)),all),$(if $(filter traffic%,$(MAKECMDGOALS)),90),$(firstword $(LOCAL_ARCHS)),90)
  endif
  # Machine code also runs on the later chips of its major architecture.
  MAJOR_ARCHS = $(shell printf '%s\n' $(KNOWN_ARCHS) | awk '!seen[int($$1 / 10)]++')
  ARCHS := $(shell printf '%s\n' $(patsubst all,$(MAJOR_ARCHS) $(LOCAL_ARCHS),$(CUDA_ARCH)) | sort -nu)
  # Later chips get their machine code from compute_90, so nvcc reads the source once for all of them.
  virtual = compute_$(if $(filter $(1),$(filter 1%,$(KNOWN_ARCHS))),90,$(1))
  LAST_PTX := $(call virtual,$(lastword $(ARCHS)))
  GENCODE := $(foreach arch,$(ARCHS),-gencode arch=$(call virtual,$(arch)),code=sm_$(arch)) \
             -gencode arch=$(LAST_PTX),code=$(LAST_PTX) -Wno-deprecated-gpu-targets
  CUDA_SOURCES := $(wildcard kernels/*.cu) $(filter-out src/cuda/absent.c,$(call sources_in,cuda))
  CUDA_FLAGS := -isystem $(CUDA_HOME)/include -DNDI_HAS_CUDA -DNDI_CUDA_MAJOR=$(shell $(NVCC) --version | sed -n 's/.*release \([0-9]*\).*/\1/p')
  # The library loads CUDA's runtime at first use. Only programs that call it themselves link it.
  CUDA_OWN_LIBS := -Wl,-rpath,$(CUDA_LIB) -lstdc++
  CUDA_LIBS := -L$(CUDA_LIB) -lcudart $(CUDA_OWN_LIBS)
  CUDA_OFFERED := -L$(CUDA_LIB) -Wl,--push-state,--as-needed,-lcudart,--pop-state
  FORWARDERS = $(call objects,src/cuda/cudart.c)
else
  CUDA_SOURCES := src/cuda/absent.c
endif

# ---- Optional libraries. PNG=0, ZIP=0, JSON=0, CSV=0 or MPI=0 builds without one.

found = $(shell pkg-config --exists $(1) 2>/dev/null && echo 1 || echo 0)
ifndef PNG
  PNG := $(call found,libpng)
endif
ifndef ZIP
  ZIP := $(call found,libzip)
endif
ifndef JSON
  JSON := $(call found,jansson)
endif
ifndef CSV
  CSV := $(shell $(CC) $(CPPFLAGS) -E -include csv.h -x c /dev/null > /dev/null 2>&1 && echo 1 || echo 0)
endif
ifndef MPI_PACKAGE
  MPI_PACKAGE := $(firstword $(foreach name,ompi-c mpich,$(if $(filter 1,$(call found,$(name))),$(name))))
endif
MPI ?= $(if $(MPI_PACKAGE),1,0)
TOOL_PACKAGES := $(if $(filter 1,$(JSON)),jansson)
PACKAGES := $(if $(filter 1,$(PNG)),libpng) $(if $(filter 1,$(ZIP)),libzip) $(TOOL_PACKAGES)
package = $(if $(strip $(2)),$(subst -I,-isystem ,$(shell pkg-config --$(1) $(2))))
PACKAGE_FLAGS := $(call package,cflags,$(PACKAGES))
PACKAGE_LIBS := $(call package,libs,$(PACKAGES)) $(if $(filter 1,$(CSV)),-lcsv)
TABLE_READERS := io/csv io/csv_layout io/csv_survey io/csv_rows io/csv_text cli/bench/tables
UNUSED_SOURCES := src/io/$(if $(filter 1,$(PNG)),no_libpng,png).c $(wildcard src/io/$(if $(filter 1,$(ZIP)),no_libzip,npz*).c) \
                  $(wildcard src/io/$(if $(filter 1,$(JSON)),no_jansson,safetensors*).c) \
                  $(patsubst %,src/%.c,$(if $(filter 1,$(CSV)),io/no_libcsv cli/bench/no_libcsv,$(TABLE_READERS))) \
                  $(patsubst %,src/cli/%/$(if $(filter 1,$(JSON)),no_jansson,json).c,bench run)
part = $(if $(filter 1,$(1)),+,-)$(2)
PARTS = $(call part,$(CUDA),cuda) $(call part,$(PNG),png) $(call part,$(ZIP),zip) $(call part,$(JSON),jansson) $(call part,$(CSV),csv) $(call part,$(MPI),mpi)

# ---- Flags

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wformat=2 $(if $(CLANG),-Wno-format-nonliteral,-Wno-format-truncation) \
            $(if $(filter 1,$(WERROR)),-Werror)
STRICT := -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
BASE_FLAGS = -std=c11 -D_GNU_SOURCE -Iinclude $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS)
SOURCE_FLAGS = -Isrc -Ikernels -I$(BUILD) $(CUDA_FLAGS) $(PACKAGE_FLAGS) -DNDI_PARTS='"$(PARTS)"' -fopenmp
CLANG := $(findstring clang,$(shell $(CC) --version))
OPENMP_LIB := $(if $(CLANG),-fopenmp,-lgomp)
LINK_FLAGS = $(SANITIZERS) -Wl,--enable-new-dtags,--as-needed $(LDFLAGS)
LIBS = $(CUDA_OWN_LIBS) $(PACKAGE_LIBS) $(OPENMP_LIB) -lpthread -ldl -lm
USE_LIBRARY = -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -lndcuda -lm

# ---- What is built

# nvcc's objects and the tests' kernel caches depend on no flag of the host's, so builds may share them.
COMMON_BUILD ?= $(BUILD)
GPU_OBJECTS := $(COMMON_BUILD)/obj/sm$(subst $() ,,$(ARCHS:%=_%))
# They take longest, so they come first.
objects = $(patsubst %,$(GPU_OBJECTS)/%.o,$(filter %.cu,$(1))) $(patsubst %,$(BUILD)/obj/%.o,$(filter-out %.cu,$(1)))
# What is linked into the library and the tool calls the forwarders of src/cuda/cudart.h.
forwarding = $(patsubst %.cu.o,%.cu.renamed.o,$(1))
LIBRARY_SOURCES := $(filter-out $(UNUSED_SOURCES),$(call sources_in,core runtime cpu jit ops io grad bundle)) $(CUDA_SOURCES)
WIDE_MOVERS := $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),$(call objects,src/cpu/movers-32 src/cpu/movers-64))
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES)) $(WIDE_MOVERS)
# The tool embeds kernels.cu and raw_kernels.cu as text.
TOOL_CUDA_SOURCES := $(if $(filter 1,$(CUDA)),$(filter-out %kernels.cu,$(wildcard src/cli/bench/*.cu)))
TOOL_SOURCES := $(filter-out $(UNUSED_SOURCES),$(wildcard src/cli/*.c src/cli/run/*.c src/cli/bench/*.c)) $(TOOL_CUDA_SOURCES)
TOOL_OBJECTS := $(call objects,$(TOOL_SOURCES))
EMBEDDED := $(wildcard include/ndcuda/*.cuh include/ndcuda/edges.h $(addprefix kernels/ndk/,*/*.* */*/*.*))
SHARED := $(BUILD)/lib/libndcuda.so
STATIC := $(BUILD)/lib/libndcuda.a
TOOL := $(BUILD)/bin/ndcuda
HAS_CUBLAS := $(and $(filter 1,$(CUDA)),$(wildcard $(CUDA_HOME)/include/cublas_v2.h))
SAMPLE_SOURCES := $(filter-out samples/heat_mpi.c $(if $(HAS_CUBLAS),,samples/cublas.c),$(wildcard samples/*.c))
SAMPLES := $(patsubst %.c,$(BUILD)/%,$(SAMPLE_SOURCES)) $(if $(filter 1,$(CUDA)),$(BUILD)/samples/lambda $(BUILD)/samples/reduction)

.PHONY: all run bench reference install dist clean FORCE
.DELETE_ON_ERROR:

all: $(SHARED) $(STATIC) $(TOOL) $(SAMPLES)

run: $(BUILD)/samples/heat
	$<

bench: $(TOOL)
	$(TOOL) bench $(BENCH_FLAGS)
	@$(MAKE) --no-print-directory bench-pocl
	$(if $(filter 1,$(JSON)),@$(MAKE) --no-print-directory bench-diffusion)
	$(if $(filter 1,$(MPI)),@$(MAKE) --no-print-directory bench-mpi)

# Rewrites the target only if its text changes, so that what depends on it is rebuilt only then.
update = @mkdir -p $(@D); printf '%s\n' $(1) | cmp -s - $@ || printf '%s\n' $(1) > $@

$(BUILD)/settings: FORCE
	$(call update,'$(CC) $(BASE_FLAGS) $(LINK_FLAGS) $(LIBS) $(PARTS) $(CURDIR)')

$(BUILD)/architectures: FORCE
	$(call update,'$(ARCHS)')

$(GPU_OBJECTS)/settings: FORCE
	$(call update,'$(NVCC) $(GENCODE) $(WERROR)')

embed = 'EMBED(ndi_text_of_$(subst /,_,$(subst .,_,$(1))), "$(patsubst include/%,%,$(1:kernels/%=%))", "$(1)")'
$(BUILD)/headers.inc: FORCE
	$(call update,$(foreach header,$(EMBEDDED),$(call embed,$(header))) "#define NDI_SUM_OF_HEADERS \"$$(cat $(EMBEDDED) | sha256sum)\"")

$(BUILD)/sources.inc: FORCE
	$(call update,"#define NDI_SUM_OF_SOURCES \"$$(cat $(sort $(shell find $(addprefix src/,core runtime cpu cuda jit ops grad) -name '[!.]*.[ch]')) | sha256sum)\"")

$(call objects,src/jit/bundles/format.c): $(BUILD)/sources.inc
$(call objects,src/cli/bench/kernels.c): src/cli/bench/kernels.cu
$(call objects,src/cli/bench/raw.c): src/cli/bench/raw_kernels.cu
$(call objects,src/jit/headers.c): $(BUILD)/headers.inc $(EMBEDDED)
$(call objects,$(call sources_in,cpu)) $(WIDE_MOVERS) $(TOOL_OBJECTS): TUNING := $(if $(CLANG),,-ftree-vectorize -fvect-cost-model=dynamic)

COMPILE = $(CC) $(BASE_FLAGS) $(STRICT) $(SOURCE_FLAGS) $(TUNING) -fPIC -fvisibility=hidden -MMD -MP -c $< -o $@

$(BUILD)/obj/src/%.c.o: src/%.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE)

$(WIDE_MOVERS): $(BUILD)/obj/src/cpu/movers-%.o: src/cpu/movers.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) -DVECTOR=$* -mavx2 $(if $(filter 64,$*),-mavx512vl -mavx512bw -mavx512dq)

$(GPU_OBJECTS)/%.cu.o: %.cu $(GPU_OBJECTS)/settings
	@mkdir -p $(@D)
	$(NVCC) -std=c++20 -O3 $(GENCODE) -lineinfo -fmad=false -Iinclude -Ikernels -Xcompiler -fPIC,-fvisibility=hidden,-Wall,-Wextra \
	    $(if $(filter 1,$(WERROR)),-Werror all-warnings) -MMD -MP -c $< -o $@

$(GPU_OBJECTS)/%.cu.renamed.o: $(GPU_OBJECTS)/%.cu.o src/cuda/rename-symbols
	src/cuda/rename-symbols $< $@

# Never unloaded: OpenMP's threads and the fork handlers outlive a dlclose.
define link_shared
@mkdir -p $(@D)
$(CC) -shared $(LINK_FLAGS) -Wl,-soname,$(@F).$(MAJOR),--version-script=src/package/exports.map,-z,nodelete,-Bsymbolic-functions \
    $(filter %.o,$^) $(1) -o $@.$(VERSION)
ln -sf $(@F).$(VERSION) $@.$(MAJOR)
ln -sf $(@F).$(MAJOR) $@
endef

# A call that has no forwarder fails here. Clang leaves its sanitizers' symbols to the program.
$(SHARED): $(call forwarding,$(LIBRARY_OBJECTS)) $(BUILD)/architectures src/package/exports.map
	$(call link_shared,$(LIBS) $(if $(and $(CLANG),$(SANITIZE)),,-z defs))

$(STATIC): $(call forwarding,$(LIBRARY_OBJECTS)) $(BUILD)/architectures
$(STATIC) $(BUILD)/lib/libndcuda_mpi.a:
	@mkdir -p $(@D)
	rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(TOOL): $(call forwarding,$(TOOL_OBJECTS)) $(FORWARDERS) $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(USE_LIBRARY) $(if $(FORWARDERS),-lstdc++) $(call package,libs,$(TOOL_PACKAGES)) -fopenmp -ldl -o $@

$(BUILD)/samples/cublas: SAMPLE_NEEDS = $(CUDA_FLAGS) $(CUDA_LIBS) -lcublas

$(BUILD)/samples/%: samples/%.c samples/sample.h $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) -DSAMPLES='"$(CURDIR)/samples/"' $< $(LINK_FLAGS) $(USE_LIBRARY) $(SAMPLE_NEEDS) -o $@

$(BUILD)/samples/lambda: samples/lambda.cu samples/sample.h include/ndcuda.cuh $(SHARED)
	@mkdir -p $(@D)
	$(NVCC) -std=c++20 --extended-lambda -O2 $(GENCODE) -Iinclude $(if $(filter 1,$(WERROR)),-Werror all-warnings) -c $< -o $@.o
	$(CC) $@.o $(LINK_FLAGS) $(USE_LIBRARY) $(CUDA_LIBS) -o $@

$(BUILD)/samples/reduction: samples/reduction.cu $(GPU_OBJECTS)/settings
	@mkdir -p $(@D)
	$(NVCC) -O2 $(GENCODE) $(if $(filter 1,$(WERROR)),-Werror all-warnings) -c $< -o $@.o
	$(CC) $@.o $(LINK_FLAGS) $(CUDA_LIBS) -o $@

reference:
	@mkdir -p $(BUILD)
	(cat docs/Doxyfile; echo PROJECT_NUMBER=$(VERSION); echo OUTPUT_DIRECTORY=$(BUILD)) | doxygen -
	@echo "The reference is in $(BUILD)/reference/index.html"

TO = $(DESTDIR)$(PREFIX)
fill_in = sed 's|@VERSION@|$(VERSION)|; s|@MPI@|$(MPI_PACKAGE)|; s|@LIBS@|$(strip $(CUDA_OFFERED) $(LIBS))|' src/package/$(1).in > "$(TO)/$(2)/$(1)"

install: $(SHARED) $(STATIC) $(TOOL)
	install -d "$(TO)/bin" "$(TO)/include/ndcuda" "$(TO)/lib/pkgconfig" "$(TO)/lib/cmake/ndcuda" "$(TO)/share/man/man1"
	install -m 644 docs/ndcuda.1 "$(TO)/share/man/man1"
	install -m 644 include/ndcuda.h include/ndcuda_grad.h include/ndcuda.cuh "$(TO)/include"
	install -m 644 include/ndcuda/* "$(TO)/include/ndcuda"
	install -m 644 $(STATIC) $(SHARED).$(VERSION) "$(TO)/lib"
	cp -Pf $(SHARED) $(SHARED).$(MAJOR) "$(TO)/lib"
	install $(TOOL) "$(TO)/bin"
	$(call fill_in,ndcuda.pc,lib/pkgconfig)
	$(call fill_in,ndcuda-config.cmake,lib/cmake/ndcuda)
	install -m 644 src/package/linked-bundle.c.in "$(TO)/lib/cmake/ndcuda"
	$(call fill_in,ndcuda-config-version.cmake,lib/cmake/ndcuda)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/ndcuda-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --exclude=__pycache__ \
	    --transform 's|^|ndcuda-$(VERSION)/|' Makefile LICENSE README.md .ci .clang-* .ruff.toml docs include kernels samples src test

clean:
	rm -rf $(BUILD)

ifeq ($(MPI),1)
  include src/mpi/mpi.mk
endif
include test/checks.mk
include test/tools.mk
-include $(LIBRARY_OBJECTS:.o=.d) $(TOOL_OBJECTS:.o=.d)
