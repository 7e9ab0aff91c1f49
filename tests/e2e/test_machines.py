# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Small limits, older kernels and other compilers."""
import json
import os
import re
from pathlib import Path

import pytest

from harness import (BIDREC, ROOT, SPIN, WORKLOADS, as_nobody, hottest, nobodys_words, record, run,
                     summary)


@pytest.mark.root
@pytest.mark.main
@pytest.mark.parametrize("kibibytes", [0, 64, 8192])
@pytest.mark.parametrize("stacks", ["-g", "--call-graph=dwarf"])
def test_stacks_without_root_under_a_memlock_limit(public, ordinary_rights, kibibytes, stacks):
    limited = ["prlimit", f"--memlock={kibibytes << 10}", *nobodys_words(), "./bidrec"]
    run(*limited, "doctor")
    run(*limited, stacks, "--", "./spin")
    text = as_nobody("perf", "script", "-i", "perf.data", "-F", "ip,sym").stdout
    assert re.search(r"hot_spin\n(.+\n)+.* main\n", text)


@pytest.mark.guest
@pytest.mark.main
def test_doctor_fails_where_a_recording_does(public, ordinary_rights, sysctl):
    sysctl("kernel/perf_event_mlock_kb", 0)
    limited = ["prlimit", "--memlock=0", "./bidrec"]
    assert "ulimit -l" in as_nobody(*limited, "./spin", status=125).stderr
    assert "ulimit -l" in as_nobody(*limited, "doctor", status=1).stdout


@pytest.mark.guest
@pytest.mark.main
def test_the_advised_capability_helps_at_the_strictest_paranoia(public, sysctl):
    sysctl("kernel/perf_event_paranoid", 3)
    message = as_nobody("./bidrec", "./spin", status=125).stderr
    as_nobody("./bidrec", "./spin",
              capabilities=[re.search(r"CAP_([A-Z_]+)", message)[1].lower()])


def on_old_kernel(*arguments):
    """Each attr that the kernel was offered and took."""
    result = record(*arguments, env={**os.environ, "LD_PRELOAD": str(WORKLOADS / "old_kernel.so")})
    return set(re.findall(r"^took (.*)", result["stderr"], re.M))


@pytest.mark.plain
@pytest.mark.host
def test_an_old_kernel_costs_no_precision():
    assert "type 1 config 0 precise 2" in on_old_kernel("-e", "cpu-clock:P", SPIN)
    assert hottest() == "hot_spin"


@pytest.mark.plain
@pytest.mark.host
def test_no_inherit_on_an_old_kernel():
    on_old_kernel("-i", SPIN)
    assert hottest() == "hot_spin"


@pytest.mark.bpf
@pytest.mark.root
@pytest.mark.main
def test_ids_from_bpf_where_memory_is_unaccepted():
    """There, only x86-64 has a safe way to find the page cache. Elsewhere the loader reads ids."""
    Path("meminfo").write_text("MemTotal: 9 kB\nUnaccepted: 4 kB\n")
    run("unshare", "--mount", "sh", "-c", 'mount --bind meminfo /proc/meminfo && exec "$@"', "-",
        BIDREC, "--summary", "summary.json", SPIN)
    assert bool(summary()["ids"]["bpf"]) == (os.uname().machine == "x86_64")
    assert hottest() == "hot_spin"


@pytest.mark.bpf
@pytest.mark.guest
@pytest.mark.main
def test_the_cheaper_hooks_are_preferred():
    found = json.loads(run(BIDREC, "doctor", "--json").stdout)
    takes_a_lock = b"__data_loc_memcg_path" in Path("/sys/kernel/btf/vmlinux").read_bytes()
    assert found["checks"]["tracepoint"]["ok"]
    assert (found["source"] == "fentry") == (takes_a_lock and found["checks"]["fentry"]["ok"])


@pytest.mark.host
@pytest.mark.plain
@pytest.mark.parametrize("tool, script", [("CLANG", "echo 9.0.1"), ("CC", "echo 15.2.0"),
                                          ("BPFTOOL", "echo bpftool v5.15.0")])
def test_make_names_a_tool_that_is_too_old(tool, script):
    Path("tool").write_text(f"#!/bin/sh\n{script}\n")
    os.chmod("tool", 0o755)
    result = run("make", "-s", "-C", ROOT, f"O={Path.cwd()}/build", f"{tool}={Path.cwd()}/tool",
                 env={"PATH": os.environ["PATH"]}, status=2)
    assert re.match(rf"bidrec needs g?{tool.lower()} [\d.]+ or later, and found", result.stderr)
