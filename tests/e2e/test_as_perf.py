# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""bidrec in perf's place: its other commands, its configuration, and what readers expect of it."""
import json
import os
import re
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from harness import (BIDREC, NOBODY, SPIN, STEPS, WORKLOADS, as_nobody, build_id, hottest, pause,
                     perf, record, recorder, run, samples, stacks, start, start_recorder, summary,
                     symbols, wait_for)

NO_INPUT = {"stdin": subprocess.DEVNULL}


def test_perfs_commands_are_not_workloads():
    record(SPIN, 50)
    before = Path("perf.data").read_bytes()
    shutil.copy("perf.data", "a")
    assert "task-clock" in run(BIDREC, "stat", "-e", "task-clock", "ls").stderr
    assert "hot_spin" in run(BIDREC, "diff", "a", "perf.data", **NO_INPUT).stdout
    assert "must come first" in run(BIDREC, "-g", "stat", "ls", status=125).stderr
    assert Path("perf.data").read_bytes() == before and not os.path.exists("perf.data.old")
    assert "Inode" in run(BIDREC, "--", "stat", "a").stdout


@pytest.mark.host
def test_every_command_of_perf_is_known(reader):
    names = set(run(reader, "--list-cmds").stdout.split()) - {"record", "report", "diff", "list",
                                                              "help"}
    assert len(names) > 20
    for name in names:
        assert "a command of perf" in run(BIDREC, name, env={"PATH": "/nowhere"}, status=125).stderr


@pytest.mark.parametrize("typo, meant", [("reprot", "report"), ("recrod", "record"),
                                         ("Doctor", "doctor"), ("lst", "list")])
def test_a_typo(typo, meant):
    assert f"did you mean '{meant}'" in run(BIDREC, typo, status=127).stderr
    assert not os.path.exists("perf.data")


def test_linked_as_perf():
    os.mkdir("bin")
    os.symlink(BIDREC, "bin/perf")
    result = run("sh", "-c", 'PATH=$PWD/bin:$PATH; perf record "$0" && perf report --stdio', SPIN,
                 **NO_INPUT)
    assert "bidrec: " in result.stderr and "hot_spin" in result.stdout


@pytest.fixture
def perf_without_zstd(monkeypatch):
    """Like the real one, it makes nothing of a compressed file, and succeeds."""
    os.mkdir("bin")
    Path("bin/perf").write_text(f"""#!/bin/sh
        [ "$1" = version ] && exec echo '  zstd: [ OFF ]  # HAVE_ZSTD_SUPPORT'
        inputs=
        for word; do [ -f "${{word#*=}}" ] && inputs="$inputs ${{word#*=}}"; done
        for file in ${{inputs:-perf.data}}; do
            {shutil.which("perf")} report -i $file --header-only | grep -q 'compressed :' && exit
        done
        exec {shutil.which("perf")} "$@"\n""")
    os.chmod("bin/perf", 0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(Path.cwd() / "home"))


def next_step(message):
    return message.split("bidrec: next: ")[1].strip()


def test_a_perf_without_zstd(perf_without_zstd):
    command = next_step(record(SPIN, 50)["stderr"])
    assert run("perf", "report", **NO_INPUT).stdout == ""
    assert "hot_spin" in run("sh", "-c", command, **NO_INPUT).stdout
    for words in (["script"], ["script", "--input=perf.data"]):
        assert "hot_spin" in run(BIDREC, *words, **NO_INPUT).stdout
    assert os.listdir("home") == [".debug"]
    check = json.loads(run(BIDREC, "doctor", "--json").stdout)["checks"]["perf"]
    assert not check["ok"] and "no zstd" in check["problem"]


@pytest.mark.root
@pytest.mark.parametrize("how", ["alone", "sudo", "sudo --run-as", "--run-as", "--bundle"])
def test_the_next_step_works_when_pasted(public, ordinary_rights, how):
    """HOME is where a sudo that keeps it would leave it; one that pastes does not keep it."""
    options = ["-o", "my file", *["--run-as", "nobody"] * ("--run-as" in how),
               *["-N", "--bundle", "it's here"] * (how == "--bundle"),
               *["--buildid-dir", "store"] * ("--run-as" in how), "./spin"]
    sudo = {"SUDO_UID": str(NOBODY.pw_uid)} if "sudo" in how else {}
    result = (as_nobody if how == "alone" else run)("./bidrec", *options,
                                                    env={**os.environ, **sudo})
    os.remove("spin")
    command = next_step(result.stderr)
    assert command.startswith("sudo ") == (how == "sudo")
    typist = as_nobody if how in ("alone", "sudo --run-as") else run
    home = {"HOME": "/root"} if how == "sudo" else {}
    report = typist("sh", "-c", command.removeprefix("sudo "), env={**os.environ, **home},
                    **NO_INPUT).stdout
    assert "hot_spin" in report
    assert how == "alone" or re.search(r"[a-z_]{4} +\[kernel\]", report)


@pytest.mark.root
def test_kernel_names_in_a_bundle_without_root(public, ordinary_rights):
    record("--run-as", "nobody", "-N", "--bundle", "symbols", "dd", "if=/dev/zero", "of=/dev/null",
           "count=200000")
    report = as_nobody("./bidrec", "--buildid-dir", "symbols", "report", **NO_INPUT).stdout
    assert re.search(r"read\w* +\[kernel\]", report)


@pytest.mark.host
@pytest.mark.needs("perl")
@pytest.mark.parametrize("interrupted", [False, True])
def test_cargo_flamegraphs_own_lines(interrupted):
    """It takes success, or death by SIGINT or SIGTERM, and nothing else."""
    process = start(BIDREC, "record", "-F", "997", "--call-graph", "dwarf,64000", "-g", "-o",
                    "perf.data", STEPS, f"load={WORKLOADS}/liba.so", "spin=200", "pause",
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    pause(process)
    os.killpg(process.pid, signal.SIGINT) if interrupted else process.communicate(b"\n")
    assert process.wait() == (-signal.SIGINT if interrupted else 0)
    text = run(BIDREC, "script", "--force", "-i", "perf.data", **NO_INPUT).stdout
    frames = [re.findall(r"^\t +\w+ (\w+)", sample, re.M) for sample in text.split("\n\n")]
    svg = run("perl", "/usr/share/perl5/Devel/NYTProf/flamegraph.pl",
              input="".join(";".join(stack[::-1]) + " 1\n" for stack in frames if stack)).stdout
    assert "<title>hot_liba (" in svg and "<title>main (" in svg


@pytest.mark.host
def test_perfs_configuration(monkeypatch):
    Path("home/.perfconfig").write_text(
        f'[buildid]\r\n\tdir = "{Path.cwd()}/elsewhere" # note\r\n[call-graph]\n'
        "record-mode=dwarf\n")
    monkeypatch.setenv("PERF_BUILDID_DIR", "ignored")
    shutil.copy(WORKLOADS / "nofp", "program")
    record("-g", "./program")
    os.remove("program")
    assert any(stack[:1] == ["hot_nofp"] and "main" in stack for stack in stacks())
    assert os.path.isdir("elsewhere") and not os.path.exists("ignored")


def test_cycles_fall_back_to_a_clock():
    has_pmu = json.loads(run(BIDREC, "doctor", "--json").stdout)["checks"]["hardware_events"]["ok"]
    result = record("-e", "cycles:u", SPIN)
    assert ("cpu-clock" in result["events"][0]["name"]) == (not has_pmu)
    assert hottest() == "hot_spin"


def test_a_control_command_needs_no_terminator():
    commands = os.pipe()
    process = start_recorder("--control", f"fd:{commands[0]}", SPIN, 100000, pass_fds=commands[:1])
    os.write(commands[1], b"stop")
    wait_for(lambda: process.poll() is not None)
    assert summary()["ended_by"] == "control"


@pytest.mark.host
def test_readers_find_the_machine_described(reader):
    record("--sample-cpu", SPIN)
    run(reader, "data", "convert", "--to-json", "out.json", **NO_INPUT)
    converted = json.loads(Path("out.json").read_text())
    assert converted["headers"]["cpu-desc"] and len(converted["samples"]) == len(samples())
    assert re.search(r"% +000\b", perf("report", "--stdio", "--sort", "socket", reader=reader))


def test_groups_in_a_pipe(reader):
    report = run("sh", "-c", '"$@" | "$0" report --stdio --group -i -', reader,
                 *recorder("-q", "-o", "-", "-e", "{cpu-clock,task-clock}", SPIN)).stdout
    assert re.search(r"[\d.]+% +[\d.]+% .*hot_spin", report)


@pytest.mark.host
@pytest.mark.needs("llvm-config")
def test_llvm_profgen():
    """Without branch records, all that it can do is read the mappings."""
    record(SPIN)
    Path("script").write_text(perf("script", "--show-mmap-events", "-F", "ip"))
    result = run(run("llvm-config", "--bindir").stdout.strip() + "/llvm-profgen",
                 f"--binary={SPIN}", "--perfscript=script", "--output=out", status=None)
    assert result.returncode >= 0 and "Cannot parse mmap" not in result.stderr


@pytest.mark.parametrize("options", [
    "-e {cpu-clock,task-clock}:S", "-m 64,8", "--no-inherit --inherit", "-z --no-compression-level",
    "-q --no-quiet", "--sample-cpu --no-sample-cpu"])
def test_spellings_of_perf(options):
    record(*options.split(), SPIN)
    assert "hot_spin" in symbols()


def test_stack_terms_of_an_event():
    record("-e", "cpu-clock/call-graph=fp,max-stack=2/u", SPIN)
    assert max(map(len, stacks())) == 2


def test_list_steps_over_a_hardware_trace():
    """The trace follows its record, and is not counted in that record's size."""
    record("--no-compress", SPIN)
    data = bytearray(Path("perf.data").read_bytes())
    offset, size = struct.unpack_from("<QQ", data, 40)
    trace = struct.pack("<IHHQ32x", 71, 0, 48, 64) + b"\xff" * 64
    data[40:104] = struct.pack("<QQ48x", offset, size + len(trace))
    Path("traced").write_bytes(data[:offset] + trace + data[offset:offset + size])
    assert build_id(SPIN) in run(BIDREC, "list", "traced").stdout


def test_list_names_perfs_first_format():
    Path("old").write_bytes(b"PERFFILE" + bytes(200))
    assert "PERFFILE" in run(BIDREC, "list", "old", status=125).stderr
