# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""bidrec report, judged by perf, llvm-symbolizer, pprof and a browser."""
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
import urllib.request
import xml.etree.ElementTree
from pathlib import Path

import pytest

import elves
from harness import (BIDREC, SLOWNESS, SPIN, WORKLOADS, build_id, folded, pause, record, recorder,
                     report, rows, run, start, start_recorder, symbols, wait_for)

INLINED = WORKLOADS / "inlined"
STACKS = WORKLOADS / "stacks-eh"
GO = "/usr/lib/go/bin/go"
host = pytest.mark.host


def counts(*arguments):
    return {row["name"]: row["self"]["samples"] for row in rows(*arguments)
            if row["self"]["samples"] and not row["inlined"] and not row["name"].startswith("[")}


def hottest(*arguments):
    return next(row["name"] for row in rows(*arguments) if row["kind"] == "user")


@pytest.mark.main
def test_the_table():
    record("-g", SPIN)
    lines = report().splitlines()
    assert re.match(r"\d+ samples, [\d.]+ m?s of cpu-clock", lines[0])
    assert any(re.match(r" *[\d.]+% +[\d.]+%  hot_spin +spin$", line) for line in lines)
    by_name = {row["name"]: row for row in rows()}
    assert by_name["main"]["total"]["samples"] >= by_name["hot_spin"]["self"]["samples"] > 20
    assert by_name["hot_spin"]["id"] == build_id(SPIN)


@host
@pytest.mark.parametrize("writer", ["bidrec", "perf", "perf --buildid-mmap -z", "bidrec --threads"])
def test_counts_are_perfs(writer, perf_copies):
    program, *options = writer.split()
    run(*(recorder() if program == "bidrec" else ["perf", "record", "--no-bpf-event"]), *options,
        "-o", "perf.data", "-e", "cpu-clock", "--call-graph", "fp",
        "sh", "-c", f"{INLINED} 100 & {SPIN} 100; wait")
    theirs = symbols(quiet=False, kernel=True)
    ours = counts()
    assert ours["hot_spin"] == theirs["hot_spin"] and ours["work::planted"] > 20
    assert sum(abs(count - theirs[name]) for name, count in ours.items()) < 0.02 * theirs.total()
    assert json.loads(report("--format=json"))["samples"] == theirs.total()
    assert max(map(len, report("--top=0").splitlines())) <= 80


@host
@pytest.mark.needs("llvm-symbolizer", GO)
@pytest.mark.parametrize("compiler", [None, "clang++"])
def test_pprof_has_the_inlined_frames_and_lines_of_llvm(compiler):
    program = INLINED
    if compiler:
        run(compiler, "-O2", "-g", Path(__file__).parents[1] / "workloads/inlined.cc", "-o", "app")
        program = Path("app").resolve()
    record("-g", program, 150)
    report("-o", "profile.pb.gz")
    raw = run(GO, "tool", "pprof", "-raw", "profile.pb.gz").stdout
    assert f"{program} {build_id(program)}" in raw
    found = re.findall(r"^ +\d+: (0x\w+) M=1 (.*\n(?: {13}.*\n)*)", raw, re.M)
    theirs = run("llvm-symbolizer", "--output-style=JSON", "-e", program,
                 input="\n".join(address for address, _ in found)).stdout.splitlines()
    assert len(found) > 50 and max(text.count("\n") for _, text in found) > 3
    for (_, text), line in zip(found, theirs):
        frames = json.loads(line)["Symbol"]
        ours = re.findall(r"^ *(.*) (\S*):(\d+)(?::\d+)? s=", text, re.M)
        if any(frame["StartLine"] for frame in frames):
            assert [(Path(file).name, int(number)) for _, file, number in ours] == [
                (Path(frame["FileName"]).name, frame["Line"]) for frame in frames]
            assert all(name.split("<")[0].split("::")[-1] in frame["FunctionName"]
                       for (name, _, _), frame in zip(ours, frames))
    assert "work::planted" in run(GO, "tool", "pprof", "-top", "profile.pb.gz").stdout


@host
def test_inlined_functions():
    record("-g", INLINED, 60)
    assert any(stack[-2:] == ("work::churn<100000>", "mix") for stack in folded())
    assert not any("mix" in stack for stack in folded("--no-inline"))
    assert sum(folded().values()) == json.loads(report("--format=json"))["value"]


def test_other_tables():
    record("-g", "sh", "-c", f"{SPIN} 200; {WORKLOADS}/alpha 50")
    line = next(row for row in rows("--by", "Line") if row["kind"] == "user")
    assert line["name"] == "hot_spin" and line["file"].endswith("spin.c") and line["line"]
    assert str(SPIN) in [row["binary"] for row in rows("--by=binary")]
    processes = {row["name"]: row["pid"] for row in rows("--by=process")}
    assert {row["tid"] for row in rows("--by=thread")
            if row["name"] == "spin"} == {processes["spin"]}
    assert {row["name"] for row in rows("--callers", "middle")} == {"outer"}
    assert "no function 'absent'" in run(BIDREC, "report", "--callers=absent", status=125).stderr


@host
def test_choosing_samples():
    record("-g", "-e", "cpu-clock,page-faults", "sh", "-c", f"{SPIN} 300; {WORKLOADS}/alpha 300")

    def hot(*arguments):
        return {name for name in counts(*arguments) if name.startswith("hot_")}

    pid = next(row["pid"] for row in rows("--by=process") if row["name"] == "alpha")
    assert hot() == {"hot_spin", "hot_alpha"}
    assert hot("--comm", "al*") == hot("-p", pid) == hot("-x", "hot_spin") == {"hot_alpha"}
    assert hot("--to", "200 ms") == {"hot_spin"} != hot("--from", "0.35")
    assert "page-faults; choose with --event" in report()
    assert json.loads(report("--format=json", "-e", "Page-Faults"))["unit"] == "count"
    assert "only cpu-clock, page-faults" in run(BIDREC, "report", "-e", "x", status=125).stderr


@pytest.mark.parametrize("words", [
    recorder("--call-graph=dwarf"), pytest.param(
        ["perf", "record", "--no-bpf-event", "-e", "cpu-clock", "--call-graph=dwarf"], marks=host)])
def test_stack_dumps_are_unwound(words, perf_copies):
    run(*words, "-o", "perf.data", "-F", "500", STACKS, "signal")
    assert all(stack[-8:].count("handler") and "via_signal" in stack and "main" in stack
               for stack in folded() if stack[-1] == "hot_stacks") and "hot_stacks" in counts()


def test_a_pipe_and_a_killed_recording():
    piped = run(*recorder("-g", "-o", "-", SPIN), errors=None).stdout
    assert b"hot_spin" in run(BIDREC, "report", "-", input=piped, errors=None).stdout
    process = start_recorder("-g", "sh", "-c", f"{SPIN} 100; echo ready; sleep 100")
    pause(process)
    wait_for(lambda: "hot_spin" in run(BIDREC, "report", status=None).stdout)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert any("outer" in stack for stack in folded())


def test_a_bundle_needs_no_flag_wherever_it_is_moved():
    os.makedirs("made/runs")
    record("-N", "-o", "made/runs/perf.data", "--bundle", "made/symbols",
           elves.install("spin", "app"))
    os.remove("app")
    os.rename("made", "moved")
    assert "hot_spin" in counts("moved/runs/perf.data")


@pytest.mark.parametrize("options", ["-N", "-B"])
def test_a_file_that_does_not_match_gives_no_names(options):
    record(options, elves.install("alpha", "app"))
    assert "hot_alpha" in counts()
    time.sleep(0.02)
    shutil.copy(WORKLOADS / "beta", "app")
    assert not [name for name in counts() if name.startswith("hot_")]
    assert "which was not found" in " ".join(report().split())


def test_two_programs_with_one_name_stay_apart():
    record("-g", "sh", "-c", f"{elves.install('alpha', 'a/app')}; {elves.install('beta', 'b/app')}")
    assert len([row for row in rows() if row["name"] == "main"]) == 2
    assert len({stack[0] for stack in folded() if stack[-1].startswith("hot_")}) == 2


@host
@pytest.mark.needs("debuginfod")
def test_a_stripped_binary_is_remarked_on_and_debuginfod_names_it(monkeypatch):
    elves.install("spin", "served/spin")
    run("strip", "-o", "app", SPIN)
    assert "app, which is stripped; install" in record("./app")["stderr"]
    assert "DEBUGINFOD_URLS" in report() and "hot_spin" not in counts()
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"http://127.0.0.1:{free.getsockname()[1]}"
    start("debuginfod", "-p", url.split(":")[-1], "-d", ":memory:", "-F", "served",
          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def is_served():
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"{url}/buildid/{build_id(SPIN)}/debuginfo")
        except OSError:
            return None

    wait_for(is_served)
    monkeypatch.setenv("DEBUGINFOD_URLS", url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert hottest() == "hot_spin"


@host
@pytest.mark.needs(GO)
def test_stripped_go():
    Path("main.go").write_text("package main\nvar n int\n//go:noinline\nfunc hot() {\n"
                               "for i := 0; i < 2e8; i++ { n = n*3 + i } }\n"
                               "func main() { hot() }\n")
    run(GO, "build", "-ldflags=-s -w", "main.go")
    assert "is stripped" not in record("-g", "./main")["stderr"]
    top = rows("--by=line")[0]
    assert (top["name"], Path(top["file"]).name, top["line"]) == ("main.hot", "main.go", 5)


@host
@pytest.mark.parametrize("symbol, name", [
    ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
    ("_RNvNtCs1234_5alloc3vec4push", "alloc::vec::push"), ("_ZN1a1bIiEEvi", "a::b<int>")])
def test_demangling(symbol, name):
    run("objcopy", f"--redefine-sym=hot_spin={symbol}", SPIN, "app")
    record("./app", 50)
    assert hottest() == name


def test_a_target_that_waits_is_remarked_on():
    assert "mostly waited" in record("sh", "-c", f"{SPIN} 10; sleep {SLOWNESS / 2}")["stderr"]
    assert "--off-cpu" in " ".join(report().split())


HOSTILE = "</title><script>alert(1)</script>;\x1b[31m\n&]]>'\"`|\uffff"


def record_hostile_name():
    run("objcopy", f"--redefine-sym=hot_spin={HOSTILE}", SPIN, "app")
    record("-g", "sh", "-c", f"./app 100; {WORKLOADS}/alpha 100")


@host
def test_names_stay_text():
    record_hostile_name()
    for format in ("text", "json", "folded", "svg"):
        assert "\x1b" not in report("--format", format)
    assert any(stack[-1].startswith("</title><script>alert(1)</script>:") for stack in folded())
    drawing = xml.etree.ElementTree.fromstring(report("--format=svg"))
    assert len(drawing.findall(".//{*}script")) == 1
    table = run(BIDREC, "diff", "--format=md", "perf.data", "perf.data").stdout
    assert {line.count("|") for line in table.splitlines() if line.startswith("|")} == {8}


VISIT = """<pre id=out></pre><iframe id=graph src=flame.svg></iframe><script>
graph.onload = () => {
  const svg = graph.contentDocument, seen = {};
  const frame = (name) => [...svg.querySelectorAll('g g')].find(
    (node) => node.firstChild.textContent.startsWith(name + ' ('));
  const box = (name) => frame(name).querySelector('rect');
  const look = () => ['hot_alpha', 'app'].map((name) => box(name).getBoundingClientRect().width);
  const send = (node, type) => node.dispatchEvent(new Event(type, { bubbles: true }));
  seen.before = look();
  send(box('hot_alpha'), 'click');
  seen.zoomed = look();
  send(box('all'), 'click');
  seen.after = look();
  send(box('hot_alpha'), 'mouseover');
  seen.details = svg.getElementById('details').textContent;
  svg.getElementById('search').value = 'HOT_a.*';
  send(svg.getElementById('search'), 'input');
  seen.found = [...svg.querySelectorAll('.found title')].map((node) => node.textContent);
  seen.matched = svg.getElementById('matched').textContent;
  out.textContent = JSON.stringify(seen);
};</script>"""


@host
@pytest.mark.plain
@pytest.mark.needs("chromium")
def test_the_flame_graph_in_a_browser():
    record_hostile_name()
    report("-o", "flame.svg")
    Path("visit.html").write_text(VISIT)
    page = run("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=browser",
               "--disable-background-networking", "--allow-file-access-from-files", "--dump-dom",
               f"file://{Path.cwd()}/visit.html").stdout
    seen = json.loads(re.search(r'id="out">(.*?)</pre>', page)[1])
    assert all(300 < width < 900 for width in seen["before"])
    assert seen["zoomed"] == pytest.approx([1180, 0], abs=2)
    assert seen["after"] == pytest.approx(seen["before"], abs=2)
    assert seen["found"] == [seen["details"]] and seen["details"].startswith("hot_alpha (")
    assert 25 < float(re.search(r"[\d.]+", seen["matched"])[0]) < 75


@pytest.mark.parametrize("arguments, words", [
    (["absent"], "cannot open absent"), (["-o", "perf.data"], "--format"),
    (["--format=text", "-o", "perf.data"], "would overwrite"), (["--format=xml"], "no format"),
    (["--format=md"], "does not write"), (["--sort", "dso"], "perf's own command"),
    (["--by=line", "-o", "x.svg"], "for text and JSON"), (["--show=waiting"], "--off-cpu"),
    (["--from=2", "--to=1"], "after --from"), (["summary.json"], "line 1 is not a folded")])
def test_misuse(arguments, words):
    record("true")
    assert words in run(BIDREC, "report", *arguments, status=125).stderr
    assert report("-i", "perf.data", "--stdio")
