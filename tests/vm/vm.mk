# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# make test-vm [GUESTS='6.1 6.12:fentry arm64-6.1'] [T='pytest arguments']

.PHONY: test-vm
test-vm:
	$(Q)CROSS_CLANG=clang$(LLVM) $(PYTHON) tests/vm/guests.py $(O)/vm $(GUESTS) --tests="$$T"
