# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Runs bidrec, and asks perf and readelf what came of it."""
import collections
import contextlib
import functools
import json
import os
import pwd
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BIDREC_BUILD", ROOT / "build"))
WORKLOADS = Path(os.environ.get("BIDREC_WORKLOADS", ROOT / "build/workloads"))
BIDREC = BUILD / "bidrec"
SPIN, STEPS, WAITER = (WORKLOADS / name for name in ("spin", "steps", "waiter"))
SANITIZED = bool(os.environ.get("BIDREC_TEST_SANITIZED"))
READERS = os.environ.get("BIDREC_TEST_READERS", "perf").split()
SOURCE = os.environ.get("BIDREC_TEST_SOURCE")
IN_GUEST = bool(os.environ.get("BIDREC_TEST_GUEST"))
NOBODY = pwd.getpwnam("nobody")
TIMEOUT = 300 if IN_GUEST else 120
SLOWNESS = 10 if IN_GUEST else 1
# How many times as long the recorder may take to get to a file or a sample.
LAG = 4 if SANITIZED else 1

Sample = collections.namedtuple("Sample", "comm pid tid time symbol dso")
Mapping = collections.namedtuple("Mapping", "pid start length offset id inode prot path")

_started = []


def skip(reason):
    if os.environ.get("CI"):
        pytest.fail(f"unexpected skip: {reason}")
    pytest.skip(reason)


def run(*argv, status=0, **options):
    """Runs a program to its end, and checks its status unless that is None."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": TIMEOUT,
               "errors": "backslashreplace", **options}
    result = subprocess.run([str(word) for word in argv], **options)
    assert status is None or result.returncode == status, (argv, result.returncode, result.stderr)
    return result


def nobodys_words(capabilities=()):
    granted = ",".join(["-all", *(f"+{name}" for name in capabilities)])
    return ["setpriv", f"--reuid={NOBODY.pw_uid}", f"--regid={NOBODY.pw_gid}", "--clear-groups",
            f"--inh-caps={granted}", f"--ambient-caps={granted}"]


def as_nobody(*argv, capabilities=(), **options):
    return run(*nobodys_words(capabilities), *argv, **options)


def start(*argv, **options):
    """Starts a program in a process group of its own, which ends with the test."""
    process = subprocess.Popen([str(word) for word in argv], start_new_session=True, **options)
    _started.append(process)
    return process


def end_started_processes():
    while _started:
        with _started.pop() as process:
            try:
                os.killpg(process.pid, signal.SIGKILL)
            except ProcessLookupError:
                pass


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)
    return value


def recorder(*arguments, program=BIDREC):
    """The words that run bidrec with the mapping source under test."""
    return [program, "record", *(["--source", SOURCE] if SOURCE else []), *arguments]


def record(*arguments, **options):
    """Records, and returns the JSON summary with stderr added to it."""
    result = run(*recorder("--summary", "summary.json", *arguments), **options)
    return {**summary(), "stderr": result.stderr, "stdout": result.stdout}


def summary():
    return json.loads(Path("summary.json").read_text())


def start_recorder(*arguments, **options):
    """Starts a recording, and waits until it has begun. Its command talks through pause()."""
    to_pipe = "stdout" in options
    options = {"stdin": subprocess.PIPE, "stderr" if to_pipe else "stdout": subprocess.PIPE,
               **options}
    process = start(*recorder("--summary", "summary.json", *arguments), **options)
    wait_for(lambda: to_pipe or os.path.exists("perf.data") or process.poll() is not None)
    return process


def attach(target, *arguments, **options):
    return start_recorder(*arguments, "--pid", target.pid, **options)


def pause(process):
    """Waits until a workload has reached its next pause."""
    assert b"ready\n" in iter((process.stdout or process.stderr).readline, b"")


def release(process):
    process.stdin.write(b"\n")
    process.stdin.flush()


def start_paused(*arguments, program=STEPS):
    process = start(program, *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    pause(process)
    return process


def finish(recording, *paused):
    """Lets workloads run to their ends, and waits for a recording to succeed."""
    for process in paused:
        release(process)
    assert recording.wait(TIMEOUT) == 0


@contextlib.contextmanager
def stop(process):
    """Holds a process with SIGSTOP."""
    process.send_signal(signal.SIGSTOP)
    wait_for(lambda: ") T " in Path(f"/proc/{process.pid}/stat").read_text())
    yield
    process.send_signal(signal.SIGCONT)


@functools.cache
def has_bpf():
    return json.loads(run(BIDREC, "doctor", "--json", status=None).stdout)["source"] in (
        "tracepoint", "fentry")


def perf(command, *arguments, file="perf.data", reader="perf", quiet=True, kernel=True):
    """The output of a perf command, which must not complain. Reading the `kernel`'s names takes
    nine tenths of its time on a small file."""
    result = run(reader, command, "-i", file, *["--kallsyms=/dev/null"] * (not kernel), *arguments,
                 stdin=subprocess.DEVNULL)
    assert not (quiet and result.stderr.strip()), result.stderr
    return result.stdout


def parse(pattern, lines):
    """The groups of each line, every one of which must match."""
    found = [re.search(pattern, line) for line in lines]
    assert all(found), lines[found.index(None)]
    return [match.groups("") for match in found]


def samples(kernel=False, **where):
    text = perf("script", "-G", "--ns", "-F", "comm,pid,tid,time,ip,sym,dso", kernel=kernel,
                **where)
    pattern = r"^ *(.*?) +(-?\d+)/(-?\d+) +([\d.]+): +[0-9a-f]+ (.*?) \((.*)\)$"
    return [Sample(comm, int(pid), int(tid), float(when), symbol, dso)
            for comm, pid, tid, when, symbol, dso in parse(pattern, text.split("\n")[:-1])]


def symbols(**where):
    """How many samples each function has."""
    return collections.Counter(sample.symbol for sample in samples(**where))


def hottest(**where):
    """The hottest named function in user space. Under emulation, start-up can outweigh it all."""
    named = collections.Counter(sample.symbol for sample in samples(**where)
                                if sample.symbol != "[unknown]"
                                and not sample.dso.startswith(("[kernel", "bidrec_")))
    return named and named.most_common(1)[0][0]


def stacks(**where):
    """The function names of each sample's stack, innermost first."""
    text = perf("script", "--no-inline", "-F", "ip,sym", kernel=False, **where)
    return [[line.split(None, 1)[1] for line in block.strip().splitlines()]
            for block in text.split("\n\n") if block.strip()]


def mappings(**where):
    text = perf("script", "-G", "--show-mmap-events", "-F", "pid", kernel=False, **where)
    lines = [line for line in text.split("\n") if "PERF_RECORD_MMAP2" in line]
    pattern = (r"PERF_RECORD_MMAP2 (-?\d+)/-?\d+: \[(\w+)\((\w+)\) @ (\w+) "
               r"(?:<(\w*)>|\w+:\w+ (\d+) \d+)\]: (\S+) (.*)$")
    return [Mapping(int(pid), int(at, 16), int(length, 16), int(offset, 16), id or None,
                    int(inode or 0), prot, path)
            for pid, at, length, offset, id, inode, prot, path in parse(pattern, lines)]


def report(*arguments):
    return run(BIDREC, "report", *arguments).stdout


def rows(*arguments):
    """The rows of a table of bidrec report."""
    return list(json.loads(report("--format=json", *arguments)).values())[-1]


def totals(*arguments):
    return {row["name"]: row["total"]["value"] for row in rows("--no-inline", *arguments)}


def folded(*arguments):
    """The weight of each stack, which starts with its thread."""
    lines = [line.rsplit(" ", 1) for line in report("--format=folded", *arguments).split("\n")[:-1]]
    return {tuple(stack.split(";")): int(weight) for stack, weight in lines}


def build_id(path):
    """The id that readelf finds, cut to the 20 bytes that perf.data holds; or None."""
    found = re.search(r"Build ID: (\w+)", run("readelf", "-n", path, status=None).stdout)
    return found and found[1][:40]


def hot_names(**where):
    """The workloads' functions that are named, without their "hot_"."""
    return {name[4:] for name in symbols(**where) if name.startswith("hot_")}


def derived_ids(file="perf.data"):
    binaries = json.loads(run(BIDREC, "list", "--json", file).stdout)["binaries"]
    return {binary["id"] for binary in binaries if binary["derived"]}


def has_caught_up(process):
    """Whether a recorder's event loop mostly sleeps."""
    def busy():
        return sum(map(int, Path(f"/proc/{process.pid}/schedstat").read_text().split()[:2]))

    before = busy()
    time.sleep(0.05 * SLOWNESS)
    return busy() - before < 0.025e9 * SLOWNESS


def record_late(*steps, options=(), status=0):
    """Runs steps while the recorder is stopped, so that it looks at their files only afterwards.
    They may have a pause of their own, after which they go on with the recorder running."""
    process = start_recorder(*options, STEPS, "pause", *steps, *["pause"] * ("pause" not in steps))
    pause(process)
    with stop(process):
        release(process)
        pause(process)
    if "pause" in steps:
        time.sleep(0.3 * SLOWNESS)
        wait_for(lambda: has_caught_up(process))
    release(process)
    assert process.wait(TIMEOUT) == status
    return summary()


def children(pid):
    return [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children")
            for child in path.read_text().split()]


def agent_of(process):
    return wait_for(lambda: next((pid for pid in children(process.pid)
                                  if "agent" in Path(f"/proc/{pid}/comm").read_text()), None))


def in_own_mounts(script, *argv, **options):
    """Runs a shell script, with `argv` as its arguments, where its mounts end with it."""
    return run("unshare", "--mount", "sh", "-ec", script, "-", *argv, **options)
