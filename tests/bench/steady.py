# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What a sample costs over a whole recording, and apart from its start and its stop."""
import os
import signal
import statistics
import subprocess
import time
from pathlib import Path

from harness import BIDREC, children, end_started_processes, run, start
from loads import build
from measure import row, table, version

FASTEST = ["--no-bpf-event", "--buildid-mmap", "-B", "-N", "-z"]
SAMPLING = ["-e", "cpu-clock", "-F", "4000"]
FP, DWARF = "--call-graph=fp", "--call-graph=dwarf"


def cpu_seconds(pid):
    """Of all the threads of a process and of its children."""
    return sum(int(path.read_text().split()[0]) for process in (pid, *children(pid))
               for path in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9


def trial(recorder, loop, seconds):
    """Microseconds and bytes for each sample. The loop starts once the recorder is ready."""
    for earlier in Path().glob("perf.data*"):
        earlier.unlink()
    target = start("sh", "-c", f"read line; {loop}", stdin=subprocess.PIPE)
    recording = start(*recorder, "-q", *SAMPLING, "-o", "perf.data", "-p", target.pid)
    time.sleep(0.5)
    before = cpu_seconds(recording.pid)
    target.stdin.write(b"\n")
    target.stdin.flush()
    time.sleep(seconds)
    os.killpg(target.pid, signal.SIGSTOP)
    used = cpu_seconds(recording.pid) - before
    recording.send_signal(signal.SIGINT)
    usage = os.wait4(recording.pid, 0)[2]
    end_started_processes()
    stats = run("perf", "report", "--stats", "-i", "perf.data").stdout
    samples = int(stats.split(" SAMPLE events:")[1].split()[0])
    return (1e6 * (usage.ru_utime + usage.ru_stime) / samples, 1e6 * used / samples,
            os.path.getsize("perf.data") / samples)


def cell(ours, theirs):
    ratios = [b / a for a, b in zip(ours, theirs)]
    return (f"{statistics.median(ours):.2f} / {statistics.median(theirs):.2f} "
            f"({statistics.median(ratios):.2f}x; {min(ratios):.2f} to {max(ratios):.2f})")


def against_perf(settings, title, ours, theirs, loop):
    ours, theirs = [BIDREC, *ours], [settings.perf[0], "record", *FASTEST, *theirs]
    trial(ours, loop, 3)  # fills the store
    ours, theirs = zip(*((trial(ours, loop, settings.seconds),
                          trial(theirs, loop, settings.seconds))
                         for _ in range(settings.runs)))
    row(title, *map(cell, zip(*ours), zip(*theirs)))


def stacks(settings):
    table(f"Attached for {settings.seconds} s to a C++ build, against {version(settings.perf[0])} "
          f"with {DWARF}", "bidrec with", "CPU, µs a sample", "The same, once started",
          "Bytes a sample")
    for options in (["-g"], [DWARF], ["-g", "--source=sideband"]):
        against_perf(settings, " ".join(options), options, [DWARF], build(1000)[-1])


def steady(settings):
    perf = settings.perf[0]
    programs = "while :; do /bin/true; done & " * os.cpu_count() + "wait"
    table(f"Attached for {settings.seconds} s to busy CPUs, against {version(perf)}", "Workload",
          "CPU, µs a sample", "The same, once started", "Bytes a sample")
    for title, options, loop in (("A C++ build", [], build(1000)[-1]),
                                 ("Loops of /bin/true", [], programs),
                                 ("The same without BPF", ["--source=sideband"], programs)):
        against_perf(settings, title, [*options, FP], [FP], loop)
