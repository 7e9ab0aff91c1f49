# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""How fast `bidrec report` is beside `perf script`, and how well `bidrec diff` judges."""
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from harness import BIDREC, WORKLOADS, record, run
from measure import row, table, version

INLINED = WORKLOADS / "inlined"


def cost(*argv):
    """Seconds and MiB."""
    started = time.monotonic()
    process = subprocess.Popen(list(map(str, argv)), stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, argv
    return time.monotonic() - started, usage.ru_maxrss / 1024


def rounds_in(seconds):
    return int(seconds * 300 / cost(INLINED, 300)[0])


def race(title, perf, ours, theirs, runs):
    turns = [(*cost(BIDREC, "report", "--format=folded", ours),
              *cost(perf, "script", "--inline", "-F", "comm,ip,sym", "-i", theirs))
             for _ in range(runs)]
    seconds, memory, rival_seconds, rival_memory = map(statistics.median, zip(*turns))
    row(title, f"{seconds:.3f} / {rival_seconds:.2f} ({rival_seconds / seconds:.0f}x)",
        f"{memory:.0f} / {rival_memory:.0f}")


def reports(settings):
    perf = settings.perf[-1]
    table(f"Folded stacks with inlined frames, against {version(perf)} script", "Recording",
          "Seconds", "MiB")
    run(perf, "record", "--no-bpf-event", "-e", "cpu-clock", "--call-graph=dwarf", "-o", "perf's",
        INLINED, rounds_in(7))
    record("-g", INLINED, rounds_in(7))
    race("7 s of C++, each its own", perf, "perf.data", "perf's", settings.runs)
    race("perf's, read by both", perf, "perf's", "perf's", settings.runs)
    for scale in settings.scale or [1, 10]:
        samples = record("-g", "-F", "10000", INLINED, rounds_in(scale), timeout=None)["samples"]
        race(f"{samples} samples of bidrec's", perf, "perf.data", "perf.data", settings.runs)


def jit(settings):
    perf, program = settings.perf[0], [WORKLOADS / "jitdump", 100, 100000]
    table("From the command's end to a named file, with 100,000 JIT functions, in seconds",
          "bidrec", f"{version(perf)} inject --jit")
    os.mkdir("jit")
    os.chdir("jit")
    ours = record(*program)["seconds"]["stop"]
    run(perf, "record", "--no-bpf-event", "-k", "mono", "-e", "cpu-clock", "-o", "perf.data",
        *program)
    row(f"{ours:.3f}", cost(perf, "inject", "--jit", "-i", "perf.data", "-o", "named.data")[0])
    os.chdir("..")
    shutil.rmtree("jit")


def gate(settings):
    table("The gate, on pairs of runs of 1 s", "--fail-above", "45% slower: caught",
          "Unchanged: passed")
    rounds, pairs = rounds_in(1), 4 * settings.runs
    for i in range(pairs + 1):
        for percent in (0, 45):
            run(BIDREC, "-g", "-o", f"{i}-{percent}.data", INLINED, rounds, percent)
    for limit in (5, 2):
        def verdicts(percent):
            return [run(BIDREC, "diff", "--fail-above", limit, f"{i}-0.data",
                        f"{i + (not percent)}-{percent}.data", status=None).returncode
                    for i in range(pairs)]
        row(limit, f"{verdicts(45).count(1)} of {pairs}", f"{verdicts(0).count(0)} of {pairs}")
    for path in Path().glob("*-*.data"):
        path.unlink()
