# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Runs every command of the README and the recipes, as it is written there."""
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from harness import (BIDREC, IN_GUEST, ROOT, SPIN, hottest, run, start, symbols, wait_for)

pytestmark = [pytest.mark.root, pytest.mark.plain]

JAVA = """class Main { static long hot(long n) { for (int i = 0; i < 9999; i++) n = n * 31 + i;
  return n; } public static void main(String[] a) { long n = 0;
  for (int i = 0; i < 50000; i++) n += hot(n); System.out.println(n); } }"""
JAVASCRIPT = """function hot(n) { for (let i = 0; i < 9999; i++) n = (n * 31 + i) | 0; return n }
  let n = 0; for (let i = 0; i < 20000; i++) n = hot(n)"""


def blocks(page):
    return re.findall(r"^```(?:sh|ini)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def block(word):
    pages = ["docs/recipes.md"] + ["README.md"] * (not IN_GUEST)
    text, = (text for page in pages for text in blocks(page) if word in text)
    return text


def define(program, script):
    path = Path("bin", program)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def paste(text, **options):
    return run("bash", "-eo", "pipefail", "-c", text, input=None, stdin=open(os.devnull), **options)


@pytest.fixture(autouse=True)
def programs(scratch, monkeypatch):
    os.mkdir("bin")
    os.symlink(BIDREC, "bin/bidrec")
    define("sudo", 'exec "$@"')
    for name in ("program", "benchmark"):
        shutil.copy(SPIN, name)
    monkeypatch.setenv("PATH", f"{Path.cwd()}/bin:{os.environ['PATH']}")


@pytest.mark.host
def test_no_block_is_left_out():
    words = re.findall(r'\bblock\("(.*?)"\)', Path(__file__).read_text())
    assert set(map(block, words)) == {*blocks("README.md"), *blocks("docs/recipes.md")}


@pytest.mark.host
def test_building():
    shutil.copytree(ROOT, "clone", ignore=shutil.ignore_patterns(".git", "build"))
    output = paste(block("make setup demo"), cwd="clone", timeout=600, env={
        "PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "CFLAGS": "-O0",
        "T": "tests/unit", "DESTDIR": f"{Path.cwd()}/stage"}).stdout
    assert re.search(r"% +cc1 ", output) and re.search(r"[1-9]\d* passed, 0 failed", output)
    run("stage/usr/local/bin/bidrec", "--version")


@pytest.mark.host
def test_first_steps():
    child = start("sh", "-c", "./program 100000; true")
    text = block("bidrec doctor").replace("1234", str(child.pid)).replace("10s", "0.3s")
    output = paste(text.replace("-- ./program", "-- ./program 50")).stdout
    assert len(re.findall(r"^ +[\d.]+% .*\[\.\] hot_spin", output, re.M)) == 2
    assert "inject" in output and str(Path("program").resolve()) in output


@pytest.mark.host
def test_a_ci_job():
    paste(block("--strict"))
    for folder in ("profile", "home/.debug"):
        shutil.rmtree(folder)
    os.remove("benchmark")
    assert "hot_spin" in paste(block("tar -xf")).stdout


@pytest.mark.host
@pytest.mark.needs("perl")
def test_a_flame_graph():
    paste(block("flamegraph.pl"))
    assert "<title>hot_spin (" in Path("flame.svg").read_text()


@pytest.mark.host
@pytest.mark.needs("java")
def test_java():
    Path("Main.java").write_text(JAVA)
    paste(block("Main.java"))
    assert any("Main.hot" in name for name in symbols(quiet=False))


@pytest.mark.host
@pytest.mark.needs("node")
def test_node():
    Path("main.js").write_text(JAVASCRIPT)
    paste(block("main.js"))
    assert "main.js" in hottest()


@pytest.mark.host
def test_a_container():
    """Namespaces stand for the container, and a script for podman."""
    first = start("unshare", "--pid", "--mount", "--fork", "sh", "-c",
                  "mount -t tmpfs none home && cp program home && home/program 100000; true")
    define("podman", f"echo {first.pid}")
    assert "hot_spin" in paste(block("podman").replace("3s", "0.5s")).stdout


@pytest.mark.guest
def test_continuous_recording():
    """The test does what systemd would do with the unit."""
    os.makedirs("/var/lib/bidrec")
    start("./program", 10000000)
    service = start("sh", "-c", "exec " + re.search(r"ExecStart=(.*?)\n\n", block("[Service]"),
                                                    re.S)[1])
    wait_for(lambda: os.path.exists("/var/lib/bidrec/perf.data"))
    define("systemctl", f"sleep 3; kill -s $4 {service.pid}")
    finish, report = block("systemctl kill").splitlines()
    paste(finish)
    file, = wait_for(lambda: list(Path("/var/lib/bidrec").glob("perf.data.2*")))
    assert "hot_spin" in paste(re.sub(r"\S+$", str(file), report)).stdout
    service.send_signal(signal.SIGTERM)
    assert service.wait() == 0
    shutil.rmtree("/var/lib/bidrec")
