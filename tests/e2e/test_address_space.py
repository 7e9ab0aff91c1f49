# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Lost events and shared address spaces: where the source cannot know, there is no name."""
import os
import re
from pathlib import Path

import pytest

from harness import (SPIN, STEPS, WORKLOADS, attach, finish, hot_names, mappings, pause,
                     record, record_late, recorder, run, samples, start_paused, start_recorder)

pytestmark = pytest.mark.usefixtures("source")
A, B = f"load={WORKLOADS}/liba.so", f"load={WORKLOADS}/libb.so"
OVERFLOW = "storm=60000"
ONE_RING = ["-m", "4M", "-F", "1000", "--", "taskset", "-c", "0"]


@pytest.mark.parametrize("steps", [
    pytest.param([A, OVERFLOW, "unload", B, "spin=100"], id="replaced"),
    pytest.param([A, OVERFLOW, "unload", B, "spin=100", "unload", A], id="and back"),
    pytest.param([OVERFLOW, B, "spin=100", "unload", A], id="never seen"),
    pytest.param([f"shell={STEPS} {A} {OVERFLOW} unload {B} spin=100"], id="ended"),
    pytest.param([A, OVERFLOW, "unload", B, "fork=100", "shell=sleep 0.3"], id="forked")])
def test_samples_in_a_gap_get_no_name(reader, steps):
    result = record_late(*steps, options=ONE_RING)
    found = samples(reader=reader, quiet=False)
    assert result["lost"]["mappings"] and "hot_liba" not in {s.symbol for s in found}
    assert sum(sample.dso in ("[lost]", "[unknown]") for sample in found) > 20


def test_the_program_itself_keeps_its_names_in_a_gap():
    record_late(OVERFLOW, "spin-here=20", "pause",
                options=["-F", "4000", *ONE_RING[:2], *ONE_RING[4:]])
    lost_at = min(s.time for s in samples(quiet=False) if s.dso == "[lost]")
    assert any(s.dso == str(STEPS) and s.time > lost_at for s in samples(quiet=False))


def test_a_process_that_lost_nothing_keeps_its_names(source):
    """The child outlasts the overflow, or its exit would be a loss of its own."""
    record_late(A, "fork=100000", OVERFLOW, "pause", options=ONE_RING)
    found = samples(quiet=False)
    child, = {sample.pid for sample in found if sample.symbol == "hot_liba"}
    assert source == "sideband" or "[lost]" not in {s.dso for s in found if s.pid == child}
    assert sum(sample.symbol == "hot_liba" for sample in found) > 50


@pytest.mark.root
def test_a_stranger_with_the_pid_of_a_lost_exit():
    script = f"""
        mkfifo in out
        "$@" {STEPS} "shell=sleep 100 & echo \\$! >first" pause {OVERFLOW} \\
            'shell=kill $(cat first)' pause <in >out & recorder=$!
        exec 3>in 4<out; read x <&4; sleep 0.3
        kill -STOP $recorder; echo >&3; read x <&4
        while [ -e /proc/$(cat first) ]; do sleep 0.01; done
        echo $(($(cat first) - 1)) >/proc/sys/kernel/ns_last_pid
        {SPIN} 100000 & [ $! = $(cat first) ]
        sleep 0.2; kill -CONT $recorder; sleep 0.3; echo >&3; wait $recorder"""
    run("unshare", "--pid", "--fork", "--mount-proc", "taskset", "-c", "0", "bash", "-ec", script,
        "-", *recorder())
    paths = {mapping.path for mapping in mappings(quiet=False)}
    assert "[lost]" in paths and str(SPIN) not in paths and not list(Path("home").glob("**/spin"))


@pytest.mark.main
def test_a_process_that_shares_its_parents_memory():
    record(STEPS, A, "share", "unload", B, "join")
    assert hot_names() == {"libb"}


def test_sharing_that_began_before_the_attach():
    target = start_paused(A, "share", "pause", "unload", B, "join")
    child, = Path(f"/proc/{target.pid}/task/{target.pid}/children").read_text().split()
    finish(attach(target, "-p", child), target)
    assert hot_names() == {"libb"}


def test_sharing_that_has_ended_before_the_recorder_looks(source):
    record_late(A, "share", "unload", B, "join")
    assert hot_names() == ({"libb"} if source == "bpf" else set()) and len(samples()) > 20


def test_a_copy_keeps_what_its_parent_replaces():
    record(STEPS, A, "fork=150", "unload", B, "spin=150", "shell=sleep 0.2")
    by_process = {(s.pid, s.symbol) for s in samples() if s.symbol.startswith("hot_")}
    assert sorted(name for _, name in sorted(by_process)) == ["hot_liba", "hot_libb"]


@pytest.mark.host
@pytest.mark.plain
def test_unmapped_code_is_forgotten():
    process = start_recorder("--switch-output", STEPS, A, "wander=200000", "pause", "spin=100")
    pause(process)
    status = Path(f"/proc/{process.pid}/status").read_text()
    assert int(re.search(r"RssAnon:\s*(\d+)", status)[1]) < 16 << 10
    os.kill(process.pid, 12)
    finish(process, process)
    assert hot_names(file=max(Path().glob("perf.data.*"))) == {"liba"}
