# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""-g gives right, whole stacks, and --call-graph dwarf keeps only what perf needs for them."""
import collections
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import agreement
import elves
from harness import (BIDREC, LAG, ROOT, SLOWNESS, WORKLOADS, as_nobody, attach, children, finish,
                     pause, perf, record, record_late, recorder, release, run, start_paused,
                     start_recorder, stop, summary, wait_for)

X86 = platform.machine() == "x86_64"
BUILDS = ["eh", "static", "debug", "32" if X86 else "signed"]
PROGRAM = WORKLOADS / "stacks-eh"
HOT, BELOW = ["hot_stacks", "via_plain"], ["outer", "main"]
OURS = re.compile(r"hot_|via_|call_[lvk]|(outer|main|middle|handler|in_thread|never_returns)$")


def user_stacks(**where):
    text = perf("script", "--max-stack", "5000", "--no-inline", "-F", "ip,sym", kernel=False,
                **where)
    frames = [[line.split(None, 1) for line in block.strip().splitlines()]
              for block in text.split("\n\n") if block.strip()]
    return [[name for address, name in stack if int(address, 16) < 1 << 63] for stack in frames]


def paths_from(function, **where):
    """The ways in which the workload's own functions lead to one of them, with their counts."""
    own = [tuple(filter(OURS.match, stack)) for stack in user_stacks(**where)]
    return collections.Counter(stack for stack in own if stack[:1] == (function,))


def assert_only_path(*path, **where):
    found = paths_from(path[0], **where)
    assert set(found) == {path} and found[path] >= 5, found


def assert_whole(result):
    assert result["stacks"]["whole_share"] > 0.9, result["stacks"]


CASES = {"plain": [], "realigned": ["via_realigned"], "fork": ["via_fork"],
         "signal": ["handler", "via_signal"], "noreturn": ["never_returns", "via_noreturn"]}


@pytest.mark.parametrize("build, case", [
    pytest.param(build, case, marks=[pytest.mark.host] * (build == "32") +
                 [pytest.mark.main, pytest.mark.brief] *
                 (case == "signal" and build in BUILDS[::3]))
    for build in BUILDS for case in CASES])
def test_stacks_are_whole(build, case, reader):
    assert_whole(record("-g", "-F", "1000", WORKLOADS / f"stacks-{build}", case, 50))
    assert_only_path(*HOT, *CASES[case], *BELOW, reader=reader)


@pytest.mark.parametrize("build", BUILDS[::3] + ["bare-plt"] * X86)
@pytest.mark.parametrize("case", ["library", "vdso", "kernel"])
def test_stacks_that_end_in_other_code(build, case):
    assert_whole(record("-g", WORKLOADS / f"stacks-{build}", case))
    assert_only_path(f"call_{case}", *BELOW)
    own = [stack for stack in user_stacks() if "outer" in stack]
    assert len(own) > 0.8 * len(user_stacks()) / SLOWNESS
    assert sum(f"call_{case}" in stack for stack in own) > 0.9 * len(own)


def test_a_thread(source):
    assert_whole(record("-g", PROGRAM, "thread"))
    assert_only_path(*HOT, "in_thread")


@pytest.mark.main
def test_generated_code_goes_by_its_frame_pointer():
    assert_whole(record("-g", "-F", "1000", PROGRAM, "jit"))
    assert_only_path(*HOT, "via_jit", *BELOW)
    assert all(stack[2] == "[unknown]" for stack in user_stacks() if stack[:2] == HOT)


@pytest.mark.host
def test_assembly_that_finds_its_frame_in_other_ways():
    assert_whole(record("-g", PROGRAM, "assembly"))
    assert_only_path(*HOT, "via_assembly", *BELOW)


@pytest.mark.host
def test_no_frame_is_invented_where_there_are_no_rules():
    result = record("-g", PROGRAM, "bare")
    assert_only_path(*HOT, "via_bare")
    assert result["stacks"]["whole_share"] < 0.2
    assert result["stacks"]["without_rules"][0]["path"] == str(PROGRAM)
    assert "with no rules in stacks-eh" in result["stderr"]


def test_many_frames():
    assert_whole(record("-g", "-F", "500", PROGRAM, "deep", 100, 1100))
    assert_only_path(*HOT, *["via_deep"] * 1101, *BELOW)


def test_a_large_frame():
    assert_whole(record("-g", "-F", "1000", PROGRAM, "large", 100, 60 << 10))
    assert_only_path(*HOT, "via_large", *BELOW)


def test_a_stack_that_is_too_deep_is_counted():
    result = record("-g", "-F", "1000", WORKLOADS / "stacks-static", "deep", 100, 5000)
    assert result["stacks"]["too_deep"] > result["stacks"]["whole"]
    assert "too deep for 63.0 KiB" in result["stderr"]
    assert all(set(path[2:]) == {"via_deep"} for path in paths_from("hot_stacks"))


@pytest.mark.host
def test_linked_frames_lead_past_the_dump():
    record("-g", WORKLOADS / "stacks", "large", 100, 200 << 10)
    assert_only_path(*HOT, "via_large", *BELOW)


def test_a_caller_has_the_line_of_its_call():
    record("-g", "-F", "500", PROGRAM, "noreturn")
    source = (Path(__file__).parent.parent / "workloads/stacks.c").read_text().splitlines()
    lines = re.findall(r" via_noreturn\n +stacks\.c:(\d+)",
                       perf("script", "--no-inline", "-F", "ip,sym,srcline"))
    assert {source[int(line) - 1].strip() for line in lines} == {"never_returns();"}


def test_the_file_has_plain_chains_and_no_stack_memory():
    record("-g", "--no-compress", PROGRAM, "large", 100, 1000)
    attr = perf("evlist", "-v")
    assert "CALLCHAIN" in attr and not re.search("_USER|_user", attr)
    assert b"TOPSECRET" not in Path("perf.data").read_bytes()


@pytest.mark.parametrize("options", [["-N"], ["-B"], ["-m", "1M"],
                                     pytest.param(["--threads"], marks=pytest.mark.threaded),
                                     ["-e", "cpu-clock,task-clock/call-graph=fp/", "-F", "999"]])
def test_with_other_options(source, options):
    assert_whole(record("-g", *options, PROGRAM, "plain"))
    assert paths_from("hot_stacks", quiet=False)[(*HOT, *BELOW)] > 20


def test_with_rotation(source):
    assert_whole(record("-g", "--switch-output=100ms", PROGRAM, "plain", 400))
    found = [paths_from("hot_stacks", file=path, quiet=False)
             for path in Path().glob("perf.data.*")]
    assert sum(map(bool, found)) > 2 and set().union(*found) == {(*HOT, *BELOW)}


def test_after_attaching(source):
    target = start_paused("pause", f"shell=exec {PROGRAM} plain")
    finish(attach(target, "-g"), target)
    assert_only_path(*HOT, *BELOW)


@pytest.mark.parametrize("options", [[], ["-N"]])
def test_a_binary_that_is_deleted_while_it_runs(source, options):
    shutil.copy(PROGRAM, "app")
    result = record("-g", *options, "sh", "-c",
                    f"./app plain {300 * LAG} & sleep {0.1 * LAG}; rm app; wait")
    assert_whole(result)
    assert result["stacks"]["whole"] > 100


@pytest.mark.bpf
def test_a_binary_that_only_the_store_has():
    shutil.copy(PROGRAM, "app")
    record("./app", "plain")
    record_late("shell=./app plain 20; rm app", options=["-g", "-F", "1000"])
    assert_only_path(*HOT, *BELOW)


@pytest.mark.root
def test_in_a_container(source):
    os.mkdir("root")
    record("-g", "unshare", "--mount", "--pid", "--fork", "sh", "-ec",
           f"mount -t tmpfs none root; cp {WORKLOADS}/stacks-static root/app; "
           "chroot root /app plain 200")
    assert_only_path(*HOT, *BELOW)


@pytest.mark.needs("objcopy")
@pytest.mark.host
def test_rules_from_a_separate_debug_file():
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", WORKLOADS / "stacks-debug",
        "app.debug")
    run("objcopy", "-g", "--add-gnu-debuglink=app.debug", WORKLOADS / "stacks-debug", "app")
    assert_whole(record("-g", "./app", "plain"))
    assert_only_path(*HOT, *BELOW)


def test_a_binary_with_no_section_table():
    image = bytearray(PROGRAM.read_bytes())
    image[0x28:0x30], image[0x3c:0x40] = bytes(8), bytes(4)
    assert_whole(record("-g", elves.save(bytes(image), "app"), "plain"))


@pytest.mark.root
@pytest.mark.host
def test_without_root(public, ordinary_rights):
    shutil.copy(PROGRAM, "app")
    as_nobody(*recorder("-g", "--summary", "summary.json", "./app", "large", 200, 60 << 10,
                        program="./bidrec"))
    assert_whole(summary())


@pytest.mark.parametrize("case", ["plain", "realigned", "signal", "thread"])
def test_perf_unwinds_pruned_dumps(case, reader):
    record("--call-graph", "dwarf", "-F", "500", PROGRAM, case)
    assert_only_path(*HOT, *(["in_thread"] if case == "thread" else CASES[case] + BELOW),
                     reader=reader)


@pytest.mark.parametrize("options, leaks", [([], False), (["--full-dumps"], True)])
def test_only_full_dumps_hold_the_stacks_contents(options, leaks):
    record("--call-graph", "dwarf", *options, "--no-compress", "-F", "500", PROGRAM, "large", 100,
           40000)
    assert (b"TOPSECRET" in Path("perf.data").read_bytes()) == leaks
    assert_only_path(*HOT, "via_large", *BELOW)


@pytest.mark.host
@pytest.mark.parametrize("program, warns", [("stacks-eh", True), ("stacks", False)])
def test_broken_frame_pointers_are_noticed(program, warns):
    result = record("--call-graph", "fp", WORKLOADS / program, "plain")
    assert ("use -g" in result["stderr"]) == warns == (result["broken_frame_pointer_share"] > 0.5)
    assert result["stacks"] is None


def rule_server_of(process):
    return wait_for(lambda: next((pid for pid in children(process.pid)
                                  if "rules" in Path(f"/proc/{pid}/comm").read_text()), None))


def test_rules_are_parsed_without_privileges_and_by_a_process_that_may_die():
    process = start_recorder("-g", WORKLOADS / "steps", "pause", f"shell={PROGRAM} plain")
    pause(process)
    server = rule_server_of(process)
    status = Path(f"/proc/{server}/status")
    wait_for(lambda: "Seccomp:\t2" in status.read_text())
    assert "CapPrm:\t0000000000000000" in status.read_text()
    assert "Uid:\t0" not in status.read_text()
    os.kill(server, signal.SIGKILL)
    finish(process, process)
    assert_only_path(*HOT, *BELOW)


@pytest.mark.host
def test_a_recorder_that_was_held_up_still_waits_for_rules():
    process = start_recorder("-g", "-F", "200", WORKLOADS / "steps", "pause",
                             f"shell={PROGRAM} plain", "pause")
    pause(process)
    with stop(process):
        release(process)
        pause(process)
        time.sleep(4.2)
    finish(process, process)
    assert_only_path(*HOT, *BELOW)


BOMBS = {"memory": ".cfi_escape 0x05, 0xff, 0xff, 0xff, 0x3f, 1\n.rept 99\n.cfi_escape 0x0a\n.endr",
         "time": ".rept 400000\n.cfi_escape 0x0a, 0x0b\n.endr",
         "loop": ".cfi_def_cfa rsp, 0\n.cfi_same_value rip",
         "expression": ".cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff"}


@pytest.mark.host
@pytest.mark.plain
@pytest.mark.parametrize("bomb", BOMBS)
def test_hostile_rules_cost_only_their_own_stacks(bomb):
    Path("bomb.s").write_text(
        f".globl main\nmain: .cfi_startproc\n{BOMBS[bomb]}\nmov $30000, %ecx\n1:\n"
        ".rept 5000\nimul %eax, %eax\n.cfi_escape 0\n.endr\ndec %ecx\njnz 1b\nxor %eax, %eax\nret\n"
        '.cfi_endproc\n.section .note.GNU-stack, "", @progbits\n')
    run("gcc", "bomb.s", "-o", "bomb", stderr=subprocess.DEVNULL)
    result = record("-g", "-F", "1000", "sh", "-c", f"./bomb; {PROGRAM} plain")
    assert result["agent_peak_bytes"] < 1 << 31 and not result["lost"]["samples"]
    assert_only_path(*HOT, *BELOW)


def test_full_dumps_are_for_dwarf():
    assert "--call-graph dwarf" in run(BIDREC, "-g", "--full-dumps", "true", status=125).stderr


@pytest.mark.host
@pytest.mark.plain
def test_a_compiler_has_the_stacks_that_perf_finds(reader):
    """Without the driver, since perf 6.1 often cannot unwind a program that another started."""
    run("g++", "-E", "-o", "unit.ii", ROOT / "tests/workloads/inlined.cc")
    record("--call-graph", "dwarf", "--full-dumps", "-F", "2000",
           run("g++", "-print-prog-name=cc1plus").stdout.strip(),
           "-quiet", "-fpreprocessed", "-O2", "unit.ii", "-o", "unit.s")
    pairs, changed = agreement.compare(reader)
    samples = sum(map(len, pairs.values()))
    assert len(pairs["same"]) > 0.9 * samples > 100
    worse = pairs["different"], pairs["bidrec stops early"], changed
    assert sum(map(len, worse)) < 0.02 * samples


@pytest.mark.host
@pytest.mark.plain
def test_memory_is_bounded_over_many_binaries():
    def peak(count):
        for number in range(count):
            elves.save(elves.with_id("liba.so", os.urandom(20)), f"lib{number}.so")
        result = record("-g", "-N", sys.executable, "-c",
                        "import ctypes, _ctypes, sys\nfor n in range(int(sys.argv[1])):\n"
                        " l = ctypes.CDLL(f'./lib{n}.so'); l.hot_liba(); l.hot_liba()\n"
                        " _ctypes.dlclose(l._handle)", count)
        assert_whole(result)
        return result["agent_peak_bytes"]

    assert peak(2000 * int(os.environ.get("BIDREC_TEST_SCALE", 1))) < peak(600) + (16 << 20)
