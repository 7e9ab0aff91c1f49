# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Measures bidrec against perf, and prints tables."""
import argparse
import os
import platform
import statistics
import tempfile
import time

from answers import gate, jit, reports
from hard_cases import hard_cases
from harness import BIDREC, attach, end_started_processes, run, start_paused
from loads import LOADS, STACKS, build, processes
from measure import against, compare, number, row, slowdown, table, version
from real_programs import real_programs
from steady import stacks, steady
from waiting import waiting

ALL_FLOWS = "perf,pipe_inject,then_inject,fastest"


def flows(settings):
    for perf in settings.perf:
        for title, arguments, runs in (("true", ["true"], 20),
                                       ("a C++ build with -g", ["-g", *build(2)], 3)):
            table(f"Every flow of {version(perf)}: {title}", "Flow", "Start, ms", "Command, ms",
                  "Stop, ms", "Start to exit, ms", "CPU, ms", "Memory, MiB", "KiB", "Ids")
            for flow in compare(settings, *arguments, perf=perf, flows=ALL_FLOWS,
                                runs=runs).values():
                row(flow.measures["title"].replace("|", "\\|"), flow.start, flow.command, flow.stop,
                    flow.total, flow.cpu, flow.memory, flow.bytes / 1024, flow.ids)


def workloads(settings):
    for scale in settings.scale or (1, 10):
        for perf in settings.perf:
            table(f"Workloads at {scale}x against {version(perf)}", "Workload", "Stacks",
                  "Slowdown", "Start, ms", "Stop, ms", "CPU, µs a sample", "Bytes a sample",
                  "Memory, MiB", "Lost")
            for name in settings.only or LOADS:
                if name == "trivial" and scale > 1:
                    continue
                arguments = LOADS[name](scale)
                for kind, options in STACKS.items():
                    found = compare(settings, *options, *arguments, perf=perf,
                                    runs=max(settings.runs // scale, 1))
                    row(name, kind, f"{slowdown(found, 'bidrec')} / {slowdown(found, 'fastest')}",
                        against(found, "start"), against(found, "stop"),
                        against(found, "cpu_per_sample"), against(found, "bytes_per_sample"),
                        against(found, "memory"),
                        f"{found['bidrec'].lost:.0f} / {found['fastest'].lost:.0f}")
                end_started_processes()


def stopping(settings):
    print("\n### Stop time by the size of the recording\n\n```")
    for scale in (0.25, 1, 4):
        found = compare(settings, *STACKS["DWARF"], *build(scale), flows="then_inject,fastest",
                        runs=3)
        print(f"{found['bidrec'].samples:.0f} DWARF samples, "
              f"{found['then_inject'].bytes / 2**20:.0f} MiB as perf writes them")
        for name, flow in list(found.items())[1:]:
            print(f"  {name:12}{flow.stop:7.1f} ms  {'#' * max(round(flow.stop / 20), 1)}")
    print("```")


def settings_table(settings, title, variants, arguments):
    table(title, "Options", "Slowdown", "Start, ms", "Stop, ms", "CPU, µs a sample",
          "Bytes a sample", "Memory, MiB")
    for options in variants:
        found = compare(settings, *options.split(), *arguments, flows="bidrec", runs=3)
        ours = found["bidrec"]
        row(f"`{options}`" if options else "default", slowdown(found, "bidrec"), ours.start,
            ours.stop, ours.cpu_per_sample, ours.bytes_per_sample, ours.memory)


def levels(settings):
    variants = ["--no-compress", "-z1", "-z3", "-z6", "-z12", "--mmap-flush=1",
                "--mmap-flush=64K", "--mmap-flush=16M"]
    for kind in ("-g", "DWARF"):
        settings_table(settings, f"Compression, a C++ build with {kind}", variants,
                       [*STACKS[kind], *build(1)])


def features(settings):
    sources = [name for name in ("tracepoint", "fentry", "sideband")
               if not run(BIDREC, "--source", name, "-N", "true", status=None).returncode]
    settings_table(settings, "Sources, outputs and the store, on short processes with -g",
                   ["", *(f"--source={name}" for name in sources), "-o -", "--switch-output=200ms",
                    "--threads", "--cold", "-N", "-B"], ["-g", *processes(1)])


def timed(*argv):
    started = time.monotonic()
    run(*argv, timeout=None)
    return 1e3 * (time.monotonic() - started)


def bystander(settings):
    table("A process that is not recorded", "Loop", "Alone, ms", "While bidrec records another")
    for name in ("syscalls", "mmaps", "processes"):
        loop, alone, beside = LOADS[name](1)[1:], [], []
        for _ in range(2 * settings.runs):
            alone.append(timed(*loop))
            recording = attach(start_paused("pause"), "-q")
            beside.append(timed(*loop))
            recording.terminate()
            recording.wait()
            end_started_processes()
            os.remove("perf.data")
        alone, beside = statistics.median(alone), statistics.median(beside)
        row(name, alone, f"{100 * (beside / alone - 1):+.1f}%")


def reading(settings):
    table("Reading", "Recording", "`bidrec list`, ms", "`perf buildid-list`, ms",
          "`bidrec decompress`, ms")
    perf = settings.perf[0]
    for scale in (1, 10):
        run(perf, "record", "--no-bpf-event", "--buildid-mmap", "-z", "-e", "cpu-clock",
            "-o", "perf.data", *STACKS["DWARF"], *build(scale), timeout=None)
        times = [statistics.median(timed(*argv) for _ in range(3)) for argv in (
            [BIDREC, "list"], [perf, "buildid-list", "-i", "perf.data"],
            [BIDREC, "decompress", "-o", "plain.data"])]
        row(f"perf's, {number(os.path.getsize('plain.data') / 2**20)} MiB decompressed", *times)


SECTIONS = {section.__name__: section for section in
            (steady, stacks, flows, workloads, stopping, levels, features, bystander, reading,
             hard_cases, real_programs, reports, gate, waiting, jit)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=" ".join(SECTIONS))
    parser.add_argument("--perf", action="append", required=True)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=10, help="of each steady run")
    parser.add_argument("--scale", type=int, action="append", help="of the workloads")
    parser.add_argument("--only", action="append", choices=LOADS, help="of the workloads")
    settings = parser.parse_args()
    if unknown := set(settings.sections) - set(SECTIONS):
        parser.error(f"no section {unknown.pop()}; they are {', '.join(SECTIONS)}")
    print(f"Linux {platform.release()} on {platform.machine()}, {os.cpu_count()} CPUs")
    with tempfile.TemporaryDirectory(prefix="bidrec-bench-", dir="/var/tmp") as scratch:
        try:
            for name in settings.sections or SECTIONS:
                os.chdir(scratch)
                os.environ["HOME"] = scratch
                SECTIONS[name](settings)
        finally:
            end_started_processes()


if __name__ == "__main__":
    main()
