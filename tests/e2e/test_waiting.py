# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""--off-cpu, tracepoints, breakpoints and the other fields of samples."""
import collections
import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from harness import (BIDREC, SLOWNESS, SPIN, WORKLOADS, as_nobody, attach, finish, folded,
                     in_own_mounts, perf, record, recorder, report, rows, run, start_paused,
                     wait_for)

WAITER = WORKLOADS / "waiter"
TRACEFS = "mountpoint -q /sys/kernel/tracing || mount -t tracefs nodev /sys/kernel/tracing; "
pytestmark = pytest.mark.root


def measured(result, with_cpu=False):
    return {name: int(wall if with_cpu else off_cpu)
            for name, wall, off_cpu in map(str.split, result["stdout"].splitlines())}


def waits(**where):
    """The time off the CPU under each function, as perf reads it."""
    text = perf("script", "--no-inline", "-F", "event,period,ip,sym", quiet=False, **where)
    total = collections.Counter()
    for block in text.split("\n\n"):
        if found := re.match(r"\s*(\d+) +offcpu-time", block):
            total.update(dict.fromkeys(re.findall(r"^\t +\w+ (\S+)", block, re.M), int(found[1])))
    return total


def totals(*arguments):
    return {row["name"]: row["total"]["value"] for row in rows("--no-inline", *arguments)}


@pytest.mark.main
@pytest.mark.brief
def test_long_waits(source, reader):
    truth = measured(record("--off-cpu", "-F", "1000", WAITER, "sleep", "lock"))
    found = waits(reader=reader)
    for name in truth:
        assert found[name] == pytest.approx(truth[name], rel=0.05)
    assert found["main"] >= found["wait_sleep"] + found["wait_lock"]
    assert not any(stack[0] == "bidrec-exec" or any("bpf_" in name for name in stack)
                   for stack in folded("--show=waiting"))
    assert any("nanosleep" in stack[-2] or "sched" in stack[-2]
               for stack in folded() if "wait_sleep" in stack and stack[-1] == "[blocked]")


@pytest.mark.host
@pytest.mark.plain
def test_short_waits_and_running_add_up_to_the_wall_time(source):
    truth = measured(record("--off-cpu", WAITER, "often", "never", "sleep"), with_cpu=True)
    found = totals()
    assert sum(found[name] for name in truth) == pytest.approx(sum(truth.values()), rel=0.05)
    assert found["wait_often"] == pytest.approx(truth["wait_often"], rel=0.15)
    assert totals("--show=waiting").get("hot_waiter", 0) < found["hot_waiter"] - 1e8
    assert totals("--show=cpu").get("wait_sleep", 0) < 1e7


@pytest.mark.bpf
@pytest.mark.host
@pytest.mark.parametrize("options, least, most",
                         [([], 100, 1900), (["--off-cpu-thresh=0"], 1000, 9999)])
def test_short_waits_are_sampled_below_the_threshold(options, least, most):
    result = record("--off-cpu", *options, WAITER, "often")
    assert least < result["events"][1]["samples"] + result["lost"]["samples"] < most


@pytest.mark.bpf
@pytest.mark.main
@pytest.mark.brief
def test_a_thread_that_is_asleep_all_the_time():
    target = start_paused("forever", program=WAITER)
    time.sleep(0.2)
    result = record("--off-cpu", "-p", target.pid, "--duration", 0.5 * SLOWNESS)
    assert waits()["wait_forever"] == pytest.approx(1e9 * result["seconds"]["record"], rel=0.2)
    assert any("main" in stack and any("futex" in name for name in stack) for stack in folded())
    assert not folded("--no-idle") and not folded("-x", "wait_*")


@pytest.mark.bpf
@pytest.mark.main
def test_a_thread_that_runs_at_the_attach():
    """Where it may have a CPU to itself, no switch shows it before its first wait."""
    target = start_paused("starting", "sleep", program=WAITER)
    process = attach(target, "--off-cpu")
    os.kill(target.pid, signal.SIGUSR1)
    finish(process)
    truth = measured({"stdout": target.stdout.read().decode()})
    assert waits()["wait_sleep"] == pytest.approx(truth["wait_sleep"], rel=0.05)


@pytest.mark.bpf
@pytest.mark.host
def test_each_file_of_a_rotation_has_the_sleeper_and_so_has_a_killed_one():
    target = start_paused("forever", program=WAITER)
    record("--off-cpu", "-p", target.pid, "--duration", "0.5", "--switch-output=200ms")
    files = sorted(Path().glob("perf.data.*"))
    assert len(files) > 1 and all(waits(file=path)["wait_forever"] > 1e7 for path in files)
    process = attach(target, "--off-cpu")
    wait_for(lambda: "wait_forever" in run(BIDREC, "report", status=None).stdout)
    process.send_signal(signal.SIGKILL)
    assert waits()["wait_forever"] > 1e9


@pytest.mark.bpf
@pytest.mark.guest
@pytest.mark.main
@pytest.mark.parametrize("scope", ["machine", "cgroup"])
def test_the_whole_machine_and_a_cgroup(scope):
    group = Path(f"/sys/fs/cgroup/test-{time.time_ns()}")
    group.mkdir()
    start_paused("forever", program=WAITER)
    result = record("--off-cpu", "-F", "100", "-a", *["-G", group.name] * (scope == "cgroup"), "--",
                    "sh", "-c", f"echo $$ >{group}/cgroup.procs; exec {WAITER} sleep")
    found = waits()
    assert found["wait_sleep"] == pytest.approx(measured(result)["wait_sleep"], rel=0.1)
    assert ("wait_forever" in found) == (scope == "machine")


@pytest.mark.host
def test_a_pipe(reader):
    with open("perf.data", "wb") as output:
        run(*recorder("--off-cpu", "-o", "-", WAITER, "lock"), stdout=output)
    assert waits(reader=reader)["wait_lock"] == pytest.approx(4e8, rel=0.1)


@pytest.mark.host
def test_runnable_is_told_from_blocked(source):
    record("--off-cpu", "taskset", "-c", min(os.sched_getaffinity(0)), "sh", "-c",
           f"{SPIN} 300 & {WAITER} never lock; wait")
    by_name = {row["name"]: row for row in rows()}
    assert by_name["wait_never"]["runnable"] > 1e8 > by_name["wait_never"]["blocked"]
    assert by_name["wait_lock"]["blocked"] > 3e8 > by_name["wait_lock"]["runnable"]
    assert "BLOCKED" in report() and "class='runnable'" in report("--format=svg")
    assert "wall-clock" in run(BIDREC, "diff", "perf.data", "perf.data").stdout


@pytest.mark.host
def test_without_root(public, ordinary_rights):
    shutil.copy(WAITER, "waiter")
    assert "no stacks" in as_nobody("./bidrec", "--off-cpu", "./waiter", "lock").stderr
    assert totals("--by=thread")["holder"] == pytest.approx(4e8, rel=0.1)


def traced(*argv, **options):
    return in_own_mounts(TRACEFS + '"$@"', *argv, **options)


def fields(file, reader):
    text = perf("script", "-G", "-F", "event,trace", file=file, reader=reader, quiet=False)
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.mark.parametrize("output", [pytest.param("file", marks=pytest.mark.main), "pipe"])
def test_fields_print_as_from_perfs_own_recording(output, reader):
    job = ["-e", "signal:signal_del*", "--filter", "sig == 10", "--exclude-perf", "-e",
           "task:task_rename", "--", "sh", "-c", "trap : USR1 USR2; kill -USR1 $$; kill -USR2 $$"]
    traced("perf", "record", "--no-bpf-event", "-B", "-o", "theirs", *job)
    with open("ours", "wb") as file:
        traced(*recorder("-g", "-o", "-" if output == "pipe" else "ours", *job), stdout=file)
    ours, theirs = ([re.sub(r"(pid|sa_handler|comm)=\S+", "", line)
                     for line in fields(name, reader)]
                    for name in ("ours", "theirs"))
    assert ours == theirs and sum("sig=10 errno=0" in line for line in ours) == 1


@pytest.mark.host
def test_tracepoints_with_stacks_beside_other_events():
    traced(*recorder("-g", "-e", "cpu-clock,sched:sched_switch", WAITER, "lock", "never"))
    assert any("wait_lock" in stack for stack in folded("-e", "sched:sched_switch"))
    assert "hot_waiter" in totals()


@pytest.mark.host
@pytest.mark.parametrize("arguments, words", [
    (["-e", "sched:absent"], "no such tracepoint"), (["--filter", "x"], "must follow an -e"),
    (["-e", "sched:sched_switch", "--filter", "absent == 1"], "refused the filter"),
    (["-e", "mem:here"], "mem:ADDRESS"), (["--user-regs=zz"], "is not one of")])
def test_misuse(arguments, words):
    assert words in traced(BIDREC, *arguments, "true", status=125).stderr


@pytest.mark.host
def test_a_missing_tracefs():
    script = 'umount -Rq /sys/kernel/tracing || :; umount -Rq /sys/kernel/debug || :; "$@"'
    assert "mount -t tracefs" in in_own_mounts(script, BIDREC, "-e", "a:bc", "true",
                                               status=125).stderr


@pytest.mark.host
def test_a_breakpoint():
    address = re.search(r"(\w+) B watched", run("nm", WAITER).stdout)[1]
    record("-g", "-e", f"mem:0x{address}/8:w:u,cpu-clock", WAITER, "writing")
    assert totals()["wait_writing"] == 100


@pytest.mark.host
@pytest.mark.parametrize("stacks", [[], ["-g"], ["--call-graph=dwarf"]])
def test_more_fields(stacks, reader):
    record(*stacks, "-e", "page-faults:u", "-c", "1", "-dWPR", "--phys-data", "--data-page-size",
           "--code-page-size", "-Isp", "--user-regs=AX, sp", SPIN, 1)
    lines = perf("script", "-G", "-F", "period,addr,weight,phys_addr,code_page_size,iregs,uregs",
                 reader=reader).splitlines()
    assert len(lines) > 20
    for line in lines:
        first, second = re.findall(r"SP:(\w+)", line)
        assert first == second and int(line.split()[1], 16) and "AX:" in line
    assert any(" 4K" in line for line in lines)
