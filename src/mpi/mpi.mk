# libndcuda_mpi, with its sample and its benchmark. The top Makefile includes this if it finds MPI.

MPIRUN ?= mpirun -np 2
MPI_FLAGS := $(call package,cflags,$(MPI_PACKAGE))
MPI_LIBS := $(call package,libs,$(MPI_PACKAGE))
MPI_SOURCES := $(wildcard src/mpi/*.c)
MPI_OBJECTS := $(call objects,$(MPI_SOURCES))
MPI_SHARED := $(BUILD)/lib/libndcuda_mpi.so
MPI_STATIC := $(BUILD)/lib/libndcuda_mpi.a
MPI_BENCH := $(BUILD)/bin/ndcuda-bench-mpi
MPI_SAMPLE := $(BUILD)/samples/heat_mpi
USE_MPI = -lndcuda_mpi $(MPI_LIBS)

.PHONY: bench-mpi install-mpi

all: $(MPI_SHARED) $(MPI_STATIC) $(MPI_BENCH) $(MPI_SAMPLE)
install: install-mpi

$(MPI_OBJECTS) $(call objects,src/cli/mpi/bench.c): TUNING := $(MPI_FLAGS)
$(call objects,src/cli/mpi/bench.c): TUNING += $(if $(FORWARDERS),-include cuda/cudart.h)

$(MPI_SHARED): $(MPI_OBJECTS) $(SHARED)
	$(call link_shared,$(USE_LIBRARY) $(MPI_LIBS))

$(MPI_STATIC): $(MPI_OBJECTS)

$(MPI_BENCH): $(call objects,src/cli/mpi/bench.c) $(FORWARDERS) $(MPI_SHARED)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(USE_LIBRARY) $(USE_MPI) -ldl -o $@

$(MPI_SAMPLE): $(MPI_SHARED)
$(MPI_SAMPLE): private SAMPLE_NEEDS = $(MPI_FLAGS) $(USE_MPI)

# One thread for each rank, so that the speed-up is that of the ranks.
bench-mpi: $(MPI_BENCH)
	OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 $(MPIRUN) $<

install-mpi: $(MPI_SHARED) $(MPI_STATIC) $(MPI_BENCH)
	install -d "$(TO)/bin" "$(TO)/include" "$(TO)/lib/pkgconfig"
	install -m 644 include/ndcuda_mpi.h "$(TO)/include"
	install -m 644 $(MPI_STATIC) $(MPI_SHARED).$(VERSION) "$(TO)/lib"
	cp -Pf $(MPI_SHARED) $(MPI_SHARED).$(MAJOR) "$(TO)/lib"
	install $(MPI_BENCH) "$(TO)/bin"
	$(call fill_in,ndcuda-mpi.pc,lib/pkgconfig)

-include $(MPI_OBJECTS:.o=.d) $(BUILD)/obj/src/cli/mpi/bench.c.d
