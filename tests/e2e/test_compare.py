# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""bidrec compare."""
import json
import os
from pathlib import Path

import pytest

import elves
from harness import BIDREC, SPIN, run

pytestmark = pytest.mark.host


@pytest.fixture(autouse=True)
def own_scratch(scratch, tmpfs, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmpfs))  # for the reason in perf_copies
    yield
    assert not os.listdir(tmpfs) and not os.listdir("home") and not os.path.exists("perf.data")


def test_every_flow_is_measured(reader):
    flows = json.loads(run(BIDREC, "compare", "--runs", "2", "--json", "--perf", reader, "-F",
                           "1000", "-g", "--", "sh", "-c",
                           f"echo run >>count; {SPIN} 200").stdout)["flows"]
    assert list(flows) == ["bare", "bidrec", "perf", "pipe_inject", "then_inject", "fastest"]
    assert Path("count").read_text().count("run") == 6 * 3
    assert flows.pop("bare")["command_seconds"]["median"] >= 0.2
    for flow in flows.values():
        assert 100 < flow["samples"]["median"] < 500 and len(flow["bytes"]["runs"]) == 2
        assert flow["binaries_with_id"]["median"] >= 1 and flow["lost"]["median"] == 0


def test_the_commands_memory_is_not_the_recorders():
    flows = json.loads(run(BIDREC, "compare", "--runs", "1", "--json", "--flows", "fastest", "--",
                           "python3", "-c", "b'x' * (400 << 20)").stdout)["flows"]
    assert flows["fastest"]["peak_memory_bytes"]["median"] < 200 << 20


def test_a_flow_that_perf_lacks_is_marked():
    old = elves.save(b'#!/bin/sh\ncase "$*" in\n'
                     b'*--buildid-mmap*) echo "unknown option" >&2; exit 129;;\n'
                     b'*--no-bpf-event*|*inject*) exec perf "$@";;\nesac\n', "old")
    table = run(BIDREC, "compare", "--runs", "1", "--perf", old, "true").stdout
    assert table.count("Not available") == 1 and "-BNz: it failed: unknown option" in table
    assert "within the noise" in table and "perf record -B; inject -b" in table


@pytest.mark.parametrize("arguments, cause", [
    (["false"], "status 1"), (["./missing"], "cannot run ./missing"), ([], "give the command"),
    (["-F", "x", "true"], "-F:"), (["-o", "file", "true"], "scratch")])
def test_errors(arguments, cause):
    assert cause in run(BIDREC, "compare", *arguments, status=125).stderr
