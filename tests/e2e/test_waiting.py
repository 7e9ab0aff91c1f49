# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""--off-cpu."""
import collections
import fcntl
import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from harness import (BIDREC, SLOWNESS, SPIN, WAITER, as_nobody, attach, finish, folded, perf,
                     record, recorder, report, rows, run, start, start_paused, start_recorder,
                     totals, wait_for)

pytestmark = pytest.mark.root


def measured(result, with_cpu=False):
    total = collections.Counter()
    for name, wall, off_cpu in map(str.split, result["stdout"].splitlines()):
        total[name] += int(wall if with_cpu else off_cpu)
    return total


def each_wait(**where):
    """The thread, the length and the functions of each wait, as perf reads them."""
    text = perf("script", "--no-inline", "-F", "tid,event,period,ip,sym", quiet=False, **where)
    for block in text.split("\n\n"):
        if found := re.match(r"\s*(\d+) +(\d+) +offcpu-time", block):
            yield int(found[1]), int(found[2]), set(re.findall(r"^\t *\w+ (\S+)", block, re.M))


def waits(**where):
    """The time off the CPU under each function."""
    total = collections.Counter()
    for _, length, functions in each_wait(**where):
        total.update(dict.fromkeys(functions, length))
    return total


def stolen():
    return int(Path("/proc/stat").read_text().split()[8]) * 1e9 / os.sysconf("SC_CLK_TCK")


@pytest.fixture
def assert_near():
    """What a hypervisor takes from a running thread is in its wall time, and in no event."""
    before = stolen()

    def check(found, truth, share=0.05):
        assert (1 - share) * truth - (stolen() - before) <= found <= (1 + share) * truth

    return check


@pytest.fixture(params=["--off-cpu-thresh=500", "--off-cpu-thresh=4"], ids=["polls", "hook"])
def off_cpu(request):
    """The options for each way to time waits. Before Linux 7.3, both get the hook."""
    return ["--off-cpu", request.param]


@pytest.mark.main
@pytest.mark.brief
def test_long_waits(source, reader):
    truth = measured(record("--off-cpu", "-F", "1000", WAITER, "sleep", "lock"))
    found = waits(reader=reader)
    for name in truth:
        assert found[name] == pytest.approx(truth[name], rel=0.05)
    assert found["main"] >= found["wait_sleep"] + found["wait_lock"]
    for stack in folded("--show=waiting"):
        # A thread may really be preempted in BPF, but sleeps in none.
        is_sleep = "hrtimer_nanosleep" in stack
        assert stack[0] != "bidrec-exec" and not (is_sleep and "bpf_" in ";".join(stack)), stack
    assert any("nanosleep" in stack[-2] or "sched" in stack[-2]
               for stack in folded() if "wait_sleep" in stack and stack[-1] == "[blocked]")


@pytest.mark.host
@pytest.mark.plain
def test_short_waits_and_running_add_up_to_the_wall_time(source, assert_near):
    truth = measured(record("--off-cpu", WAITER, "often", "never", "sleep"), with_cpu=True)
    found = totals()
    assert_near(sum(found[name] for name in truth), sum(truth.values()))
    assert_near(found["wait_often"], truth["wait_often"], 0.1)
    assert totals("--show=waiting").get("hot_waiter", 0) < found["hot_waiter"] - 1e8
    assert totals("--show=cpu").get("wait_sleep", 0) < 1e7


@pytest.mark.bpf
@pytest.mark.host
@pytest.mark.parametrize("options, least, most",
                         [(["--off-cpu-thresh=4"], 100, 1900), (["--off-cpu-thresh=0"], 1000, 9999),
                          ([], 80, 1900)])
def test_short_waits_are_sampled_below_the_threshold(options, least, most):
    result = record("--off-cpu", *options, WAITER, "often")
    assert least < result["events"][1]["samples"] + result["lost"]["samples"] < most


@pytest.mark.bpf
@pytest.mark.main
def test_no_hook_in_the_scheduler_where_the_kernel_allows():
    can_poll = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (7, 3)
    assert ("timed by polls" in record("-v", "--off-cpu", "true")["stderr"]) == can_poll


@pytest.mark.bpf
@pytest.mark.host
def test_each_kind_of_wait_adds_up(off_cpu, assert_near):
    truth = measured(record(*off_cpu, WAITER, "sleep", "lock", "stopped", "draining", "mixed"))
    found = waits()
    for name in ("wait_sleep", "wait_lock", "wait_stopped", "wait_draining"):
        assert_near(found[name], truth[name])
    assert_near(found["wait_mixed"], truth["wait_mixed"], 0.1)


@pytest.mark.bpf
@pytest.mark.host
@pytest.mark.plain
def test_ten_thousand_short_waits_add_up(off_cpu, assert_near):
    truth = measured(record(*off_cpu, WAITER, *["often"] * 5), with_cpu=True)
    assert_near(totals()["wait_often"], truth["wait_often"])


@pytest.mark.bpf
@pytest.mark.host
@pytest.mark.plain
def test_threads_that_only_switch_add_up_to_the_wall_time(off_cpu, assert_near):
    """Attached, the two have perf events of their own, which each switch stops and starts."""
    target = start("taskset", "-c", max(os.sched_getaffinity(0)), WAITER, "endless")
    wait_for(lambda: Path(f"/proc/{target.pid}/task/{target.pid}/children").read_text())
    seconds = record(*off_cpu, "-p", target.pid, "--duration", "1")["seconds"]["record"]
    assert_near(totals()["wait_endless"], 2e9 * seconds)


@pytest.mark.bpf
@pytest.mark.host
def test_each_thread_of_a_crowd(off_cpu):
    record(*off_cpu, WAITER, "crowd")
    assert len({tid for tid, length, functions in each_wait()
                if "wait_sleep" in functions and length > 0.99 * 6e8}) == 300


@pytest.mark.bpf
@pytest.mark.host
def test_two_waits_in_one_call(off_cpu):
    record(*off_cpu, WAITER, "splicing")
    found = waits()
    assert found["pipe_wait_writable"] > 1.5 * found["pipe_wait_readable"] > 1e8
    assert found["wait_splicing"] >= found["pipe_wait_writable"] + found["pipe_wait_readable"]


@pytest.mark.bpf
@pytest.mark.host
def test_a_wait_in_an_exec_is_the_old_programs(off_cpu):
    shutil.copy(SPIN, "leased")
    with open("leased") as program:
        before = signal.signal(signal.SIGIO, signal.SIG_IGN)
        fcntl.fcntl(program, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        process = start_recorder(*off_cpu, WAITER, "replaced")
        wait_for(lambda: fcntl.fcntl(program, fcntl.F_GETLEASE) != fcntl.F_WRLCK)
        time.sleep(0.3)
    signal.signal(signal.SIGIO, before)
    finish(process)
    assert waits()["wait_replaced"] > 2.9e8


@pytest.mark.bpf
@pytest.mark.host
def test_a_long_call_keeps_its_stack_through_rotations(off_cpu, assert_near):
    truth = measured(record(*off_cpu, "--switch-output=100ms", WAITER, "draining"))
    parts = [waits(file=path)["wait_draining"] for path in Path().glob("perf.data.*")]
    assert_near(sum(parts), truth["wait_draining"])
    assert max(parts) < sum(parts) / 2


@pytest.mark.bpf
@pytest.mark.host
def test_waits_count_only_while_enabled(off_cpu):
    target = start_paused("forever", program=WAITER)
    result = record(*off_cpu, "-p", target.pid, "-D", "200-400,600-800", "--duration", "1")
    assert 1e8 < waits()["wait_forever"] < 1e9 * result["seconds"]["record"] - 3e8


@pytest.mark.bpf
@pytest.mark.host
def test_two_recorders_and_one_that_is_killed():
    target = start_paused("starting", "sleep", "lock", program=WAITER)
    killed = attach(target, "--off-cpu")
    os.rename("perf.data", "other.data")
    process = attach(target, "--off-cpu")
    os.kill(target.pid, signal.SIGUSR1)
    wait_for(lambda: len(os.listdir(f"/proc/{target.pid}/task")) > 1 or target.poll() is not None)
    killed.kill()
    finish(process)
    truth, found = measured({"stdout": target.stdout.read().decode()}), waits()
    assert target.wait() == 0
    for name in ("wait_sleep", "wait_lock"):
        assert found[name] == pytest.approx(truth[name], rel=0.05)


@pytest.mark.bpf
@pytest.mark.host
@pytest.mark.plain
def test_in_a_pid_namespace(off_cpu):
    text = run("unshare", "--pid", "--fork", "--mount-proc", *recorder(*off_cpu, WAITER, "lock"))
    assert waits()["wait_lock"] == pytest.approx(measured({"stdout": text.stdout})["wait_lock"],
                                                 rel=0.05)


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
    # What it measures includes preemptions around the sleep of 0.6 s, which are common here.
    assert 0.95 * 6e8 < waits()["wait_sleep"] < 1.05 * truth["wait_sleep"]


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
    outsider = start_paused("forever", program=WAITER)
    # Under emulation nearly every switch is a long wait, and comes faster than it can be read.
    result = record("--off-cpu", "-F", "100", "-m", "128M", "-a",
                    *["-G", group.name] * (scope == "cgroup"), "--", "sh", "-c",
                    f"echo $$ >pid; echo $$ >{group}/cgroup.procs; exec {WAITER} sleep")
    assert not result["lost"]["samples"]
    found, sleeper = list(each_wait()), int(Path("pid").read_text())
    # The rules of a whole emulated machine may come too late for its user stacks.
    frame = "wait_sleep" if scope == "cgroup" else "do_nanosleep"
    slept = sum(length for tid, length, frames in found if tid == sleeper and frame in frames)
    assert slept == pytest.approx(measured(result)["wait_sleep"], rel=0.1)
    assert any(tid == outsider.pid for tid, _, _ in found) == (scope == "machine")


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
