# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# make test [T='pytest arguments'] [JOBS=N] [WRAPPER=tests/as-user]

JOBS ?= 2

UNIT_TESTS := $(patsubst %.c,$(O)/%,$(wildcard tests/unit/*.c tests/tools/*.c))

$(UNIT_TESTS): %: %.o $(O)/libbidrec.a
	$(Q)$(LINK) -o $@ $^ $(LIBS) -lcmocka

-include $(UNIT_TESTS:=.d)

.PHONY: test test-programs
test-programs: $(O)/bidrec $(UNIT_TESTS) workloads

test:
	$(Q)./check-tools node:26 >/dev/null
	$(Q)$(SUBMAKE) test-programs
	$(Q)PATH="$(if $(findstring /,$(PERF)),$(dir $(PERF)):)$$PATH:/usr/sbin" \
		BIDREC_TEST_SANITIZED=$(SANITIZE) BIDREC_BUILD=$(abspath $(O)) BIDREC_WORKLOADS=$(abspath $(WORKLOADS)) \
		$(WRAPPER) $(PYTHON) -m pytest -n $(JOBS) $(or $(T),tests)
