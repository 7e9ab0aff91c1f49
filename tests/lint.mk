# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# make lint

C_FILES := $(wildcard bpf/*.[ch] include/*.h vmlinux/*.h user/*.c user/*/*.[ch] tests/*/*.[ch] \
	tests/*/*/*.c)
SCRIPTS := .ci/run check-tools tests/as-user .ci/install-packages tests/fuzz/run tests/vm/init tests/fixtures/make-version-1 docs/packaging/make-deb \
	docs/packaging/bidrec.bash
TIDY := $(addprefix tidy/,$(filter %.c,$(C_FILES)))

.PHONY: lint $(TIDY)
lint:
	$(Q)clang-format$(LLVM) --dry-run --Werror $(C_FILES)
	$(Q)shellcheck $(SCRIPTS)
	$(Q)flake8 tests
	$(Q)$(SUBMAKE) WERROR=1 all $(TIDY)

$(TIDY): tidy/%: $(SKELETONS) $(GENERATED)
	$(Q)clang-tidy$(LLVM) --quiet $* -- $(if $(filter bpf/%,$*),$(BPF_SOURCE_FLAGS),$(SOURCE_FLAGS)) \
		-fno-caret-diagnostics
