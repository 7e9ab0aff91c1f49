# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""perf's flags, and the command lines that its wrappers build."""
import collections
import glob
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import (BIDREC, LAG, SPIN, STEPS, WORKLOADS, attach, build_id, finish, hottest,
                     mappings, pause, perf, record, recorder, release, run, samples, stacks, start,
                     start_paused, start_recorder, stop, summary, symbols, wait_for)

LIBA, LIBB = WORKLOADS / "liba.so", WORKLOADS / "libb.so"


class Control:
    """The far end of --control, speaking as CodSpeed does."""

    def __init__(self):
        os.mkfifo("ctl")
        os.mkfifo("ack")
        self.commands, self.acks = os.open("ctl", os.O_RDWR), os.open("ack", os.O_RDWR)

    def say(self, command):
        os.write(self.commands, command.encode() + b"\n\0")
        assert os.read(self.acks, 64) == b"ack\n\0"


def record_a_region(control, *arguments, **options):
    """liba runs before and after the region; libb is loaded before it, and runs in it."""
    process = start_recorder(
        *arguments, "--", STEPS,
        f"load={LIBA}", "spin=50", f"load={LIBB}", "pause", "spin=200", "pause", f"load={LIBA}",
        "spin=50", **options)
    for command in ("enable", "disable"):
        pause(process)
        control.say("ping")
        control.say(command)
        release(process)
    finish(process)


@pytest.mark.parametrize("compression", [[], ["-z=2"]])
@pytest.mark.parametrize("attached", [False, True])
def test_cargo_flamegraph(compression, attached):
    options = ["-F", "997", "--call-graph", "dwarf,64000", "-g", *compression, "-o", "perf.data"]
    if attached:
        targets = [start_paused(f"load={library}", "pause", "spin=150") for library in (LIBA, LIBB)]
        finish(start_recorder(*options, "-p", f"{targets[0].pid},{targets[1].pid}"), *targets)
    else:
        record(*options, STEPS, f"load={LIBA}", "spin=150", f"load={LIBB}", "spin=150")
    assert {"hot_liba", "hot_libb"} <= {stack[0] for stack in stacks() if "main" in stack}


def test_codspeed(reader):
    with open("pipe.data", "wb") as output:
        record_a_region(Control(), "--quiet", "--compression-level=3", "--timestamp", "-k",
                        "CLOCK_MONOTONIC", "--freq=997", "--delay=-1", "-g", "--user-callchains",
                        "--call-graph=fp", "--control=fifo:ctl,ack", "-o", "-", stdout=output)
    found = collections.Counter(stack[0] for stack in stacks(file="pipe.data", reader=reader))
    assert found["hot_libb"] > 50 and "hot_liba" not in found


def test_hotspot():
    target = start_paused(f"load={LIBA}", "pause", "spin=200", "shell=sleep 0.1")
    control = Control()
    process = attach(target, "--call-graph", "dwarf,8192", "--event", "cpu-clock",
                     "--switch-events", "--aio", "-z", "--sample-cpu", "--mmap-pages", "16M",
                     "--control", "fifo:ctl,ack", "-D", "-1")
    control.say("enable")
    finish(process, target)
    assert "hot_liba" in {stack[0] for stack in stacks()}
    assert "PERF_RECORD_SWITCH OUT" in perf("script", "-G", "--show-switch-events", "-F", "cpu")


def series():
    return sorted(glob.glob("perf.data.2*"))


@pytest.mark.parametrize("target", ["--pid", pytest.param("-a", marks=pytest.mark.guest)])
def test_gprofiler(target):
    spinner = start(SPIN, 1000000)
    process = start_recorder("-F", "99", "-g", "--switch-output=100s,signal",
                             "--switch-max-files=1", "-m", "129", "-k", "1", target,
                             *[spinner.pid] * (target == "--pid"))
    for _ in range(3):
        before = series()
        time.sleep(0.3)
        process.send_signal(signal.SIGUSR2)
        wait_for(lambda: len(series()) == 1 and series() != before)
        assert "hot_spin" in symbols(file=series()[0])


def test_control_by_descriptor_and_stop():
    commands, acks = os.pipe(), os.pipe()
    process = start_recorder("--control", f"fd:{commands[0]},{acks[1]}", SPIN, 100000,
                             pass_fds=[commands[0], acks[1]])
    os.write(commands[1], b"nonsense\nPING\r\nstop\n")
    assert process.wait() == 143 and summary()["ended_by"] == "control"
    assert os.read(acks[0], 64) == b"ack\n\0" * 2


@pytest.mark.host
def test_delay():
    record("-D", "700", "sh", "-c", f"{WORKLOADS}/alpha 20; sleep 1; {WORKLOADS}/beta")
    assert hottest() == "hot_beta" and "hot_alpha" not in symbols()


def test_several_events_and_groups(reader):
    result = record("-e", "{cpu-clock,page-faults/period=1/}:u", "-e", "Task-Clock/freq=500/",
                    SPIN)
    counts = collections.Counter(re.findall(r"(\S+): *$", perf("script", "-F", "event",
                                                               reader=reader), re.M))
    assert counts == {event["name"]: event["samples"] for event in result["events"]}
    assert len(counts) == 3 and "{cpu-clock,page-faults" in perf("evlist", "--group", reader=reader)


def test_user_only():
    record("-e", "cpu-clock:u", WORKLOADS / "repeat", "syscalls", "300000")
    assert samples() and not [sample for sample in samples() if "kernel" in sample.dso]


def attr_fields(text, pattern):
    return {key: int(value, 0) for key, value in re.findall(pattern, text)}


@pytest.mark.host
@pytest.mark.parametrize("options", [
    "-e cycles", "-e instructions:u", "-e branch-misses:kp", "-e cache-misses:ppp", "-e cycles:P",
    "-e L1-dcache-load-misses", "-e LLC-stores", "-e dTLB-prefetch-misses:uk", "-e r1a8",
    "-e ref-cycles:ID", "-e cycles:G", "-e cycles/period=5000/", "-e cycles -b",
    "-e cycles -j any_call,u", "-e cycles -j cond,k", "-e cycles --call-graph lbr",
    "-e cycles --call-graph dwarf,4096", "-e software/config=1,config1=0x10/", "-e cs -c 7"])
def test_attrs_are_those_of_perf(options):
    """Both print the attr before they try it, so this needs no PMU."""
    printed = run("perf", "record", "-vv", "--no-bpf-event", "-N", *options.split(), "true",
                  status=None).stderr.split("perf_event_attr:")
    ours = run(BIDREC, "-v", "--source", "sideband", *options.split(), "true", status=None).stderr
    ours = attr_fields(ours.splitlines()[0], r" (\w+)=(\w+)")
    text = next(part for part in printed[1:] if "sample_freq" in part).split("-----")[0]
    text = re.sub(r"\{ sample_period, sample_freq \}", "sample_period", text)
    text = re.sub(r"\{ bp_addr, config1 \}", "config1", text)
    theirs = attr_fields(text, r"\n +(\w+) +(0x\w+|\d+)\b")
    names = re.search(r"branch_sample_type +(\S+)", text)
    bits = ("USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK "
            "IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX").split()
    theirs["branch_sample_type"] = sum(1 << bits.index(name)
                                       for name in (names[1].split("|") if names else []))
    del ours["sample_type"]
    assert ours == {key: theirs.get(key, 0) for key in ours}


@pytest.mark.parametrize("arguments, cause", [
    (["-e", "intel_pt//"], "hardware tracing"),
    (["-e", "cyclez"], "unknown event"), (["-e", "cpu-clock:x"], "modifier 'x'"),
    (["-e", "{cpu-clock"], "group"), (["-e", "software/config=9999/"], "cannot open the event"),
    (["--overwrite"], "--overwrite is not supported"), (["-s"], "-s is not supported"),
    (["--transaction"], "--transaction is not supported")])
def test_refusals(arguments, cause):
    assert cause in run(*recorder(*arguments, "true"), status=125).stderr


@pytest.mark.host
def test_every_flag_of_perf_is_known_by_name():
    flags = run("perf", "record", "--list-opts", status=None).stdout.split()
    assert len(flags) > 50
    unknown = [flag for flag in flags
               if "unknown" in run(BIDREC, flag, "--help", status=None).stderr.split("'")[0]]
    assert not unknown


def test_one_thread():
    target = start_paused(3, program=WORKLOADS / "threads")
    chosen = max(map(int, os.listdir(f"/proc/{target.pid}/task")), key=lambda t: t != target.pid)
    finish(start_recorder("-t", chosen), target)
    assert {sample.tid for sample in samples()} == {chosen} and "hot_thread" in symbols()


def test_no_inherit():
    record("--no-inherit", STEPS, f"load={LIBA}", "spin=100", f"shell={SPIN} 100")
    assert hottest() == "hot_liba" and not [m for m in mappings() if m.path == str(SPIN)]


def test_chosen_cpus_of_a_process():
    last = max(os.sched_getaffinity(0))
    target = start_paused("pause", f"shell=taskset -c {last} {SPIN} 100")
    finish(attach(target, "-C", last), target)
    assert set(perf("script", "-F", "cpu").split()) == {f"[{last:03}]"}


@pytest.mark.guest
@pytest.mark.main
@pytest.mark.parametrize("target", [["-a"], ["--all-cpus", "--threads"], ["-C", "0-1"]])
def test_whole_machine(target):
    """The other process runs only while it is recorded: under emulation, a CPU that spins makes
    attaching take minutes."""
    other = start(WORKLOADS / "alpha", 1000000)
    with stop(other):
        record("-F", "500", *target, "--", "sh", "-c",
               f"kill -CONT {other.pid}; {WORKLOADS}/beta 500; kill -STOP {other.pid}")
        found = symbols()
    assert found["hot_alpha"] > 20 < found["hot_beta"]


@pytest.mark.guest
def test_user():
    start(WORKLOADS / "alpha", 1000000)
    other = start(WORKLOADS / "beta", 1000000, user="nobody")
    record("-u", "nobody", "--", "sleep", "1")
    assert {sample.pid for sample in samples()} == {other.pid} and hottest() == "hot_beta"


@pytest.mark.guest
@pytest.mark.main
def test_cgroup():
    group = Path(f"/sys/fs/cgroup/test-{os.getpid()}-{time.time_ns()}")
    (group / "inner").mkdir(parents=True)
    outsider = start(SPIN, 1000000)
    member, latecomer = (start_paused(f"load={library}", "pause", "spin=300", "pause")
                         for library in (LIBA, LIBB))
    (group / "inner/cgroup.procs").write_text(str(member.pid))
    with stop(outsider):
        process = start_recorder("-F", "500", "-g", "-a", "-G", group.name, "-k", "1")
    (group / "cgroup.procs").write_text(str(latecomer.pid))
    for target in (member, latecomer):
        release(target)
        pause(target)
    outsider.kill()
    process.terminate()
    finish(process)
    assert {name for name in symbols() if "hot_" in name} == {"hot_liba", "hot_libb"}
    assert not [mapping for mapping in mappings() if mapping.path == str(SPIN)]


@pytest.mark.parametrize("compression", ["-z", "--no-compress"])
@pytest.mark.threaded
def test_pipe(reader, compression):
    process = start(*recorder(compression, "-o", "-", "sh", "-c", f"echo hello; {SPIN}"),
                    stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert "hot_spin" in run(reader, "report", "--stdio", "-i", "-", stdin=process.stdout).stdout
    assert process.stderr.readline() == b"hello\n" and process.wait() == 0


@pytest.mark.parametrize("when", ["100ms", "2K"])
@pytest.mark.threaded
def test_rotation(reader, when):
    result = record(f"--switch-output={when}", "--mmap-flush", "1k", STEPS, "name=worker",
                    f"load={LIBA}", "spin=1200")
    files = [samples(file=path, reader=reader) for path in series()]
    assert len(files) == result["files"] > 2 and not os.path.exists("perf.data")
    assert sum(map(len, files)) == result["samples"]
    spinning = [[s for s in found if s.symbol == "hot_liba"] for found in files]
    assert sum(map(bool, spinning)) > 2 and {s.comm for s in sum(spinning, [])} == {"worker"}
    unnamed = [sample for sample in sum(files, []) if sample.dso == "[unknown]"]
    assert len(unnamed) < 0.01 * result["samples"]


def test_max_size():
    result = record("--max-size", "20K", "--no-compress", SPIN, 100000, status=143)
    assert result["ended_by"] == "max_size" and hottest() == "hot_spin"


@pytest.mark.parametrize("spec", ["", "=core", "=1", "=package", "=numa"])
@pytest.mark.threaded
def test_threads(reader, spec):
    """Under sanitizers, one thread cannot unwind two busy CPUs at the usual rate."""
    os.mkdir("perf.data")
    result = record(f"--threads{spec}", "-g", "-F", 4000 // LAG, "sh", "-c",
                    f"{WORKLOADS}/alpha & {WORKLOADS}/beta; wait")
    found = symbols(reader=reader)
    assert found["hot_alpha"] > 100 < found["hot_beta"] and found.total() == result["samples"]
    assert {"data", "data.0", "data.1"} <= set(os.listdir("perf.data"))


def test_strict():
    record("--strict", SPIN)
    assert "empty" in record("--strict", "-D", "-1", "true", status=125)["error"]


def test_perfs_fastest_line_keeps_its_ids():
    record("--no-bpf-event", "--buildid-mmap", "-B", "-z", SPIN)
    assert build_id(SPIN) in {mapping.id for mapping in mappings()}
    assert not os.path.exists("home/.debug")


def test_a_process_overrides_the_whole_machine():
    target = start_paused(f"load={LIBA}", "pause", "spin=100")
    recording = attach(target, "-a", stderr=subprocess.PIPE)
    finish(recording, target)
    assert {sample.pid for sample in samples()} - {-1} == {target.pid}
    assert b"override -a" in recording.stderr.read()


def test_the_summary_cannot_take_the_recordings_place():
    record(SPIN, "10")
    earlier = Path("perf.data").read_bytes()
    for options in (["--summary", "./perf.data"], ["-o", "-", "--summary", "/dev/stdout"]):
        assert "both name" in run(*recorder(*options, "true"), status=125).stderr
    assert Path("perf.data").read_bytes() == earlier
