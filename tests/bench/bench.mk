# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# make bench [B='workloads levels --runs 3'] [PERFS='perf /path/to/another/perf']

PERFS ?= $(PERF)

.PHONY: bench
bench:
	$(Q)$(SUBMAKE) test-programs
	$(Q)PYTHONPATH=tests/e2e BIDREC_BUILD=$(abspath $(O)) BIDREC_WORKLOADS=$(abspath $(WORKLOADS)) \
		$(PYTHON) tests/bench/bench.py $(addprefix --perf=,$(PERFS)) $(B)
