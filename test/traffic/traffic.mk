# `make traffic`: counts of the GPU's kernels, against limits. test/checks.mk includes this.

TRAFFIC := $(BUILD)/test/traffic

$(TRAFFIC): $(filter-out %/timed.c,$(wildcard test/traffic/*.[ch]))
$(TRAFFIC)-timed: $(filter-out %/counted.c,$(wildcard test/traffic/*.[ch]))
$(TRAFFIC) $(TRAFFIC)-timed: $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(if $(filter %-timed,$@),-DSTRETCH=5) $(filter %.c,$^) $(LINK_FLAGS) $(USE_LIBRARY) -o $@

# `make bench-layouts`: the times of the same cases. Their kernels are first compiled on all cores.
.PHONY: bench-layouts
bench-layouts: $(TRAFFIC)-timed
	$< | grep -E '$(CASES)' | UNTIMED=1 xargs -n 20 -P $(JOBS) $< > /dev/null
	$< | grep -E '$(CASES)' | xargs $<

# `make traffic-nvidia`: the same counts of CUB's and cuRAND's kernels, which some limits follow.
NVIDIA_OBJECTS := $(call objects,$(wildcard test/traffic/nvidia/*.cu))

$(TRAFFIC)-nvidia: test/traffic/main.c test/traffic/counted.c $(NVIDIA_OBJECTS) $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(filter %.c %.o,$^) $(LINK_FLAGS) $(USE_LIBRARY) $(CUDA_LIBS) -o $@

.PHONY: traffic-nvidia
traffic-nvidia: GATE_FLAGS := --no-limits

ifneq ($(CAN_SIMULATE),)
traffic traffic-nvidia: %: $(BUILD)/test/%
	SIMULATOR=$(SIMULATOR) $(SIMULATE:$(SIMULATOR)=) $(PYTHON) -B test/traffic/gate.py $(GATE_FLAGS) test/simulator/gpu-counts $< '$(CASES)'
else
traffic traffic-nvidia:
	@echo "SKIPPED: $@ needs a CUDA build, and the simulator at SIMULATOR=$(SIMULATOR)"
endif

-include $(NVIDIA_OBJECTS:.o=.d)
