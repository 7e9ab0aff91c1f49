# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Tracepoints, breakpoints and the other fields of samples."""
import re

import pytest

from harness import (BIDREC, SPIN, WAITER, folded, in_own_mounts, perf, record, recorder, run,
                     totals)

TRACEFS = "mountpoint -q /sys/kernel/tracing || mount -t tracefs nodev /sys/kernel/tracing; "
pytestmark = pytest.mark.root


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
