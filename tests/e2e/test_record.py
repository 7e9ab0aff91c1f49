# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""The main job: a command or a process, into a file that perf reads."""
import os
import pty
import re
import signal
import stat
import subprocess
from pathlib import Path

import pytest

import elves
from harness import (BIDREC, SLOWNESS, SPIN, STEPS, WORKLOADS, attach, build_id, children, finish,
                     hot_names, hottest, mappings, pause, perf, record, recorder, release, run,
                     samples, stacks, start, start_paused, start_recorder, stop, summary, symbols,
                     wait_for)

LIBA, LIBB = WORKLOADS / "liba.so", WORKLOADS / "libb.so"


def check_every_command(reader, hot, binary):
    assert hottest(reader=reader) == hot
    report = perf("report", "--stdio", reader=reader)
    assert hot in next(line for line in report.splitlines() if line.strip() and line[0] != "#")
    assert f"<{hot}>:" in perf("annotate", "--stdio", "-s", hot, reader=reader)
    assert f"{build_id(binary)} {binary}" in perf("buildid-list", reader=reader)


@pytest.mark.main
@pytest.mark.parametrize("compression", ["-z", "--no-compress"])
def test_command(reader, compression):
    result = record(compression, SPIN)
    check_every_command(reader, "hot_spin", SPIN)
    assert len(samples(reader=reader, kernel=True)) == result["samples"] > 100
    assert os.path.getsize("perf.data") == result["bytes"]
    assert (result["ratio"] > 1.5) == (compression == "-z")


@pytest.mark.parametrize("compression", ["-z", "--no-compress"])
def test_attach(reader, compression):
    target = start_paused(f"load={LIBA}", "pause", "spin=200")
    finish(attach(target, compression), target)
    check_every_command(reader, "hot_liba", LIBA)
    assert summary()["ended_by"] == "targets"


@pytest.mark.main
def test_attach_follows_children_and_later_libraries():
    target = start_paused("pause", f"load={LIBB}", "spin=300", f"shell={SPIN} 300")
    finish(attach(target), target)
    found = symbols()
    assert found["hot_libb"] > 50 and found["hot_spin"] > 50


def test_attach_to_several_until_a_command_ends():
    targets = [start(WORKLOADS / name, 100000) for name in ("alpha", "beta")]
    result = record("-p", " ".join(str(target.pid) for target in targets), "--",
                    "sh", "-c", "sleep 0.5; exit 3", status=3)
    assert result["ended_by"] == "command"
    assert {sample.pid for sample in samples()} == {target.pid for target in targets}


@pytest.mark.main
@pytest.mark.parametrize("option", [[], ["--new-children-only"]])
def test_attach_takes_running_descendants(source, option):
    """As with a database server, the workers are older than the recording."""
    server = start("sh", "-c", f"sh -c '{WORKLOADS}/alpha 1000000; true' & exec {SPIN} 1000000")
    wait_for(lambda: any(map(children, children(server.pid))))
    result = record(*option, "--duration", 0.5 * SLOWNESS, "-p", server.pid)
    assert hot_names() == ({"spin"} if option else {"spin", "alpha"})
    assert result["ended_by"] == "duration" and server.poll() is None


def test_attach_to_an_ancestor_leaves_the_recorder_out(source):
    run("sh", "-c", f'{SPIN} 300 & "$@" --duration 1 -p $$; wait', "-", *recorder())
    assert "spin" in hot_names()
    assert not [m for m in mappings() if m.pid != -1 and m.path == str(BIDREC)]


def test_programs_that_end_during_an_attach_are_no_loss(source):
    target = start("sh", "-c", "while :; do /bin/true; done")
    for _ in range(5):
        assert not record("--duration=20ms", "-p", target.pid)["lost"]["unsampled_programs"]


def test_duration_ends_a_command():
    assert record("--duration", "300 MS", SPIN, 1000000)["ended_by"] == "duration"


def test_nothing_of_other_processes():
    stranger = start("sh", "-c", f"while {WORKLOADS}/beta 5; do :; done")
    target = start_paused("pause", f"shell={SPIN}")
    finish(attach(target), target)
    text = perf("script", "--show-mmap-events", "--show-task-events")
    assert "hot_spin" in text and "beta" not in text and stranger.poll() is None


def test_header():
    record("-F", "997", SPIN, "50")
    header = perf("report", "--header-only")
    for line in (f"hostname : {os.uname().nodename}", f"os release : {os.uname().release}",
                 f"arch : {os.uname().machine}", f"cmdline : {BIDREC} record", "name = cpu-clock",
                 "sample_freq } = 997", "compressed : Zstd"):
        assert line in header
    times = [sample.time for sample in samples()]
    span = [float(time) for time in re.findall(r"time of \w+ sample : (\S+)", header)]
    assert span == pytest.approx([times[0], times[-1]], abs=2e-6)
    assert 0 < len(perf("script", "--time", "50%/2", "-F", "time").split()) < len(times)
    assert stat.S_IMODE(os.stat("perf.data").st_mode) == 0o600


def test_tasks():
    record("sh", "-c", f"{STEPS} name=renamed load={LIBA} spin=50; true")
    events = perf("script", "--show-task-events", "-F", "pid")
    assert len(re.findall("PERF_RECORD_FORK", events)) == 1
    assert len(re.findall("PERF_RECORD_EXIT", events)) == 2
    assert re.findall(r"COMM( exec)?: (\S+?):", events)[1:] == [
        (" exec", "sh"), (" exec", "steps"), ("", "renamed")]
    assert {s.comm for s in samples() if s.symbol == "hot_liba"} == {"renamed"}


def check_against_the_kernel(*command):
    """perf, inside the recording, sees the same processes."""
    record("-F", "99", "-m", "8", "perf", "record", "-q", "--no-bpf-event", "-N", "-B", "-e",
           "dummy", "-m", 8 if os.geteuid() else 1024, "-o", "kernel.data", "--", *command)
    ours = mappings()

    def place(mapping):
        # The kernel names a new heap before it has moved the break, and so calls it anonymous.
        path = mapping.path.replace("[heap]", "//anon")
        return mapping._replace(id=None, inode=0, offset=mapping.offset * (path != "//anon"),
                                path=path)

    theirs = {place(m) for m in mappings(file="kernel.data") if m.pid > 0}
    missing = theirs - set(map(place, ours))
    assert theirs and not missing, missing
    files = {(m.path, m.id) for m in ours if m.pid > 0 and os.path.isfile(m.path)}
    assert len(files) > 2
    for path, id in files:
        own = build_id(path)
        assert id == own if own else id.endswith("b1d0ec01"), path
    recorded = {m.pid for m in theirs}
    invented = {m for m in map(place, ours) if m.pid in recorded and not any(
        m.pid == other.pid and m.path == other.path and m.start < other.start + other.length
        and other.start < m.start + m.length for other in theirs if m not in theirs)} - theirs
    assert not invented, invented


@pytest.mark.main
@pytest.mark.brief
def test_every_way_to_become_executable():
    check_against_the_kernel(STEPS, f"every-way={LIBA}")


@pytest.mark.host
@pytest.mark.needs("g++", "make")
def test_every_mapping_of_a_parallel_build():
    for i in range(4):
        Path(f"unit{i}.cc").write_text(f"#include <map>\nstd::map<int, long> table{i};\n")
    check_against_the_kernel("make", "-j4", *(f"unit{i}.o" for i in range(4)))


def test_every_mapping_of_python():
    check_against_the_kernel("python3", "-c", "import ctypes, decimal, json, threading")


@pytest.mark.host
@pytest.mark.needs("node")
def test_every_mapping_of_node():
    check_against_the_kernel("node", "-e", "let s = 0; for (let i = 0; i < 1e8; i++) s += i % 7")


@pytest.mark.main
@pytest.mark.bpf
def test_the_kernel_reads_ids_while_the_recorder_is_stopped():
    ids = {os.urandom(20) for _ in range(100)}
    for id in ids:
        elves.save(elves.with_id("spin", id), f"source-{id.hex()}")
    script = "for p in source-*; do cp $p program; ./program 0; rm program; done"
    process = start_recorder("-F", "50", STEPS, "pause", f"shell={script}", "pause")
    pause(process)
    with stop(process):
        release(process)
        pause(process)
    finish(process, process)
    assert {m.id for m in mappings() if m.path.endswith("/program")} == {id.hex() for id in ids}


@pytest.mark.main
def test_two_libraries_at_one_address():
    output = record(STEPS, f"load={LIBA}", "spin=100", "unload", f"load={LIBB}", "spin=100")
    assert len(set(output["stdout"].splitlines())) == 1
    order = [s.symbol for s in samples() if s.symbol.startswith("hot_")]
    assert order == sorted(order) and order.count("hot_liba") > 50 < order.count("hot_libb")


@pytest.mark.main
@pytest.mark.bpf
@pytest.mark.brief
def test_mremap():
    record(STEPS, f"load={LIBA}", "move", "spin=100")
    assert hottest() == "hot_liba"


@pytest.mark.main
@pytest.mark.parametrize("program, mode", [
    ("spin", "fp"), ("nofp", "dwarf"), ("nofp", "DWARF, 1k"), ("nofp", "dwarf,65528")])
def test_stacks(reader, program, mode):
    ring = [] if os.geteuid() else ["-m", "8M"]
    record("-F", "250", *ring, "--call-graph", mode, WORKLOADS / program)
    hot = [stack for stack in stacks(reader=reader) if stack[0] == f"hot_{program}"]
    whole = [stack for stack in hot if stack[1:4] == ["middle", "outer", "main"]]
    assert len(whole) > 0.9 * len(hot) > 20


def test_dwarf_stacks_after_attaching():
    target = start_paused(f"load={LIBA}", "pause", "spin=200")
    finish(attach(target, "--call-graph", "dwarf", "-F", "500"), target)
    hot = [stack for stack in stacks() if stack[0] == "hot_liba"]
    assert sum("main" in stack for stack in hot) > 0.9 * len(hot) > 20


@pytest.mark.main
@pytest.mark.root
@pytest.mark.brief
def test_kernel_and_vdso():
    record(WORKLOADS / "repeat", "syscalls", "300000")
    assert any("getppid" in s.symbol or "syscall" in s.symbol or "el0_svc" in s.symbol
               for s in samples(kernel=True) if s.dso == "[kernel.kallsyms]")
    listed = perf("buildid-list")
    assert run("perf", "buildid-list", "-k").stdout.strip() + " [kernel.kallsyms]" in listed
    vdso = re.search(r"(\w+) \[vdso\]", listed)[1]
    assert build_id(f"home/.debug/[vdso]/{vdso}/vdso") == vdso


def test_period():
    record("-c", "1000000", SPIN)
    assert "sample_freq }: 1000000" in perf("evlist", "-v")


def test_no_samples():
    result = record("--no-samples", SPIN, "10")
    assert not samples() and "warning" not in result["stderr"]
    assert build_id(SPIN) in {mapping.id for mapping in mappings()}


def test_no_ids():
    result = record("-B", SPIN)
    assert not any(mapping.id for mapping in mappings()) and not any(result["ids"].values())
    assert hottest() == "hot_spin" and not os.path.exists("home/.debug")


def test_earlier_file_becomes_old():
    Path("perf.data").write_text("earlier")
    record("true")
    assert Path("perf.data.old").read_text() == "earlier"


@pytest.mark.parametrize("command, status", [
    (["sh", "-c", "exit 7"], 7), (["sh", "-c", "kill -SEGV $$"], 139)])
def test_exit_status(command, status):
    assert record(*command, status=status)["command_status"] == status


@pytest.mark.parametrize("arguments, status, cause", [
    (["./missing"], 127, "cannot run ./missing"),
    (["/dev/null"], 126, "Permission denied"),
    ([], 125, "nothing to record"),
    (["--frob", "true"], 125, "--frob"),
    (["-F", "fast", "true"], 125, "-F: 'fast' is not a whole number"),
    (["-F"], 125, "-F needs a value"),
    (["-F", "99", "-c", "5", "true"], 125, "-F and -c"),
    (["-z99", "true"], 125, "0 to 22"),
    (["--call-graph", "magic", "true"], 125, "fp[,DEPTH]"),
    (["-p", "4194303"], 125, "no process 4194303"),
    (["-p", ""], 125, "empty"),
    (["-C", "4000", "true"], 125, "CPU 4000"),
    (["-o", "nowhere/file", "true"], 125, "cannot create nowhere/file"),
    (["-o", ".", "true"], 125, "directory"),
    (["--summary", "nowhere/file", "true"], 125, "cannot create nowhere/file"),
    (["--switch-output=5", "true"], 125, "needs a unit"),
    (["--control", "fifo:missing", "true"], 125, "mkfifo"),
    (["-k", "realtime", "true"], 125, "CLOCK_MONOTONIC"),
])
def test_a_failed_start_says_why_and_touches_nothing(arguments, status, cause):
    Path("perf.data").write_text("newer")
    Path("perf.data.old").write_text("older")
    result = run(*recorder(*arguments), status=status)
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert {p.name: p.is_dir() or p.read_text() for p in Path().iterdir()} == {
        "home": True, "perf.data": "newer", "perf.data.old": "older"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_gives_a_complete_file(number):
    process = start_recorder(STEPS, f"load={LIBA}", "spin=100", "pause")
    pause(process)
    process.send_signal(number)
    assert process.wait() == -number
    assert hottest() == "hot_liba" and build_id(LIBA) in perf("buildid-list")


def test_interrupting_an_attach_succeeds_and_leaves_the_target():
    target = start(SPIN, 100000)
    process = attach(target)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0 and target.poll() is None


def test_the_command_inherits_nothing():
    probe = ["sh", "-c", "ls /proc/$$/fd; ulimit -n; exec grep -E '^Sig(Blk|Ign)' /proc/$$/status"]
    outer = ["sh", "-c", 'ulimit -Sn 500; trap "" USR1; exec "$@" <&-', "-"]
    assert run(*outer, *recorder("--", *probe)).stdout == run(*outer, *probe).stdout


def test_messages():
    assert f"next: {BIDREC} report perf.data" in record(SPIN, "50")["stderr"]
    assert record("-q", SPIN, "50")["stderr"] == ""
    assert "warning: no samples" in record("-D", "-1", "true")["stderr"]


def test_status_line_on_a_terminal():
    ours, theirs = pty.openpty()
    process = start(*recorder(SPIN, 100000), stderr=theirs, stdin=subprocess.DEVNULL)
    seen = bytearray()
    wait_for(lambda: seen.extend(os.read(ours, 1000)) or re.search(
        rb"\r.*s, [1-9]\d* samples, \d+ mappings, [\d.]+ \w+, 0 lost", seen))
    process.terminate()
    assert process.wait() == -signal.SIGTERM


def test_record_is_the_default_command():
    run(BIDREC, "-o", "other.data", SPIN, "100")
    assert hottest(file="other.data") == "hot_spin"
