# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# make fuzz [FUZZ_SECONDS=600] [FUZZERS='notes maps']

FUZZ_SECONDS ?= 600
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_PROGRAMS := $(patsubst %.c,$(O)/%,$(wildcard tests/fuzz/*.c))

$(FUZZ_PROGRAMS): %: %.o $(O)/libbidrec.a
	$(Q)$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

-include $(FUZZ_PROGRAMS:=.d)

.PHONY: fuzz fuzz-programs
fuzz-programs: $(FUZZ_PROGRAMS)

fuzz:
	$(Q)$(SUBMAKE) all workloads
	$(Q)$(SUBMAKE) O=$(O)/fuzz CC=clang$(LLVM) SANITIZE=address,undefined,fuzzer-no-link fuzz-programs
	$(Q)tests/fuzz/run $(O) $(FUZZ_SECONDS) $(FUZZERS)
