# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Nothing that bidrec waits for can hold it, or its rings, for ever."""
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import elves
from harness import (LAG, SPIN, STEPS, TIMEOUT, WORKLOADS, agent_of, children, finish, hot_names,
                     pause, record, recorder, release, run, start, start_recorder, summary,
                     wait_for)

HEAVY = ["--no-compress", "--call-graph", "dwarf,8192", "--full-dumps"]
ENDINGS = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])


def with_deaf_mount(*arguments):
    """A file system at `mount` serves the target, and never answers the agent."""
    elves.save(elves.with_note_outside_segments("liba.so"), "served")
    os.mkdir("mount")
    run("unshare", "--mount", sys.executable, Path(__file__).with_name("fuse.py"),
        "--deaf-to=agent", "served", "mount", *recorder("--summary", "summary.json", *arguments))
    return summary()


@pytest.mark.root
@pytest.mark.host
def test_a_file_system_that_never_answers():
    result = with_deaf_mount(STEPS, "load=mount/lib.so", "spin=50", f"shell={SPIN} 300")
    assert result["missing_ids"]["no_answer"] == 1 and not result["lost"]["samples"]
    assert "spin" in hot_names()


@pytest.mark.root
@pytest.mark.host
@pytest.mark.plain
def test_a_rotation_does_not_wait_for_it():
    result = with_deaf_mount("--switch-output=300ms", "--call-graph", "dwarf", "-F", "1000", STEPS,
                             "load=mount/lib.so", "spin=1200")
    assert result["samples"] > 1000 and not result["lost"]["samples"]


@pytest.mark.root
@pytest.mark.host
@pytest.mark.parametrize("program", ["alpha", "noid"])
def test_a_store_that_never_answers(source, program):
    result = with_deaf_mount("--buildid-dir", "mount", "--bundle", "bundle", WORKLOADS / program)
    assert not result["store"]["finished"] and not result["bundle"]["left_out"]
    os.rename("bundle", "home/.debug")
    assert hot_names() == {program}


def test_no_table_of_descriptors_grows_while_files_wait():
    """With threads, that takes an RCU grace period, in which a short-lived file may go."""
    process = start_recorder(STEPS, "pause")
    pause(process)
    for pid in process.pid, agent_of(process):
        assert int(Path(f"/proc/{pid}/status").read_text().split("FDSize:")[1].split()[0]) >= 1024
    finish(process, process)


def test_windows_of_a_large_archive(source):
    """They must cost no other binary its names: not one that is soon deleted, nor one far in."""
    Path("large.zip").write_bytes(b"PK\3\4")
    os.truncate("large.zip", 400 << 20)
    elves.install("alpha", "app")
    offset, = elves.archive(WORKLOADS / "libwide.so")
    record("--call-graph", "dwarf", "-F", "500", STEPS, "windows=large.zip",
           f"shell=./app {100 * LAG}; rm app", f"load={WORKLOADS}/libwide.so",
           f"map=app.apk,{offset}", "spin=100")
    assert hot_names() == {"alpha", "libwide"}


@ENDINGS
@pytest.mark.parametrize("option", ["-o", "--summary"])
def test_a_signal_while_a_fifo_has_no_reader(number, option):
    os.mkfifo("unread")
    process = start(*recorder(option, "unread", "touch", "ran"))
    wait_for(lambda: "partner" in Path(f"/proc/{process.pid}/wchan").read_text()
             or "fifo" in Path(f"/proc/{process.pid}/wchan").read_text())
    process.send_signal(number)
    assert process.wait(TIMEOUT) == -number
    assert sorted(os.listdir()) == ["home", "unread"]


def stall(*options):
    process = start(*recorder("-o", "-", *HEAVY, *options, STEPS, f"load={WORKLOADS}/liba.so",
                              "spin=300", "pause"),
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert b"ready\n" in iter(process.stderr.readline, b"")
    return process


@pytest.mark.parametrize("number, command_has_ended", [(signal.SIGINT, True),
                                                       (signal.SIGTERM, False)])
def test_a_signal_while_the_pipe_is_stalled(number, command_has_ended):
    process = stall()
    if command_has_ended:
        release(process)
        wait_for(lambda: len(children(process.pid)) == 1)
    process.send_signal(number)
    assert process.wait(TIMEOUT) == 125 and b"a signal ended the wait" in process.stderr.read()


def test_a_signal_while_the_last_copies_are_made():
    process = start_recorder(STEPS, "pause", f"load={WORKLOADS}/liba.so", "spin=50")
    pause(process)
    os.kill(agent_of(process), signal.SIGSTOP)
    release(process)
    wait_for(lambda: len(children(process.pid)) == 1)
    process.terminate()
    assert process.wait(TIMEOUT) == 0 and not summary()["store"]["finished"]
    assert hot_names() == {"liba"}


def test_a_dead_agent_is_started_again(source):
    path = elves.install("libnoid.so", "lib.so")
    process = start_recorder(STEPS, "pause", f"load={path}", "spin=100", f"shell=rm {path}")
    pause(process)
    os.kill(agent_of(process), signal.SIGKILL)
    finish(process, process)
    assert summary()["agent_restarts"] == 1 and not summary()["missing_ids"]["no_answer"]
    assert summary()["store"]["finished"] and hot_names() == {"libnoid"}


def slowed(call):
    return {**os.environ, "LD_PRELOAD": str(WORKLOADS / "fail_write.so"), "STALL_WRITES": call,
            "ASAN_OPTIONS": "verify_asan_link_order=0"}


@pytest.mark.host
@pytest.mark.plain
def test_a_slow_scratch_disk_does_not_hold_the_rings():
    process = start(*recorder("-N", "--summary", "summary.json", "-o", "-", *HEAVY, "-F", "2000",
                              STEPS, f"load={WORKLOADS}/liba.so", "spin=700", "pause"),
                    env=slowed("/bidrec-"), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE)
    assert b"ready\n" in iter(process.stderr.readline, b"")
    Path("go on").touch()
    process.communicate(b"\n")
    assert summary()["samples"] > 1200 and not summary()["lost"]["samples"]


@pytest.mark.host
def test_a_rotation_that_must_wait_does_not_spin():
    def wakeups():
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.split("\nvoluntary_ctxt_switches:")[1].split()[0])

    def ticks():
        return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]))

    process = start_recorder(*HEAVY, "-N", "--max-backlog", "1M", "--switch-output=100ms", STEPS,
                             f"load={WORKLOADS}/liba.so", "spin=700", "pause",
                             env=slowed("/perf.data"))
    pause(process)
    before = wakeups(), ticks()
    time.sleep(0.5)
    assert wakeups() - before[0] < 100 and ticks() - before[1] < 20
    Path("go on").touch()
    finish(process, process)
    assert summary()["lost"]["samples"]
