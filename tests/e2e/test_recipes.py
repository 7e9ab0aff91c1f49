# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Runs every command of the README and the recipes, as it is written there."""
import glob
import os
import re
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from harness import (BIDREC, IN_GUEST, NOBODY, ROOT, SPIN, hottest, nobodys_words, record, run,
                     start, symbols, wait_for)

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
    for name in ("program", "benchmark", "benchmark-of-main"):
        shutil.copy(SPIN, name)
    monkeypatch.setenv("PATH", f"{Path.cwd()}/bin:{os.environ['PATH']}")


@pytest.mark.host
def test_no_block_is_left_out():
    words = re.findall(r'\bblock\("(.*?)"\)', Path(__file__).read_text())
    assert set(map(block, words)) == {*blocks("README.md"), *blocks("docs/recipes.md")}


@pytest.mark.host
@pytest.mark.lengthy
def test_building(clone):
    output = paste(block("make setup demo"), cwd=clone, timeout=600, env={
        "PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "CFLAGS": "-O0",
        "T": "tests/unit", "DESTDIR": f"{Path.cwd()}/stage"}).stdout
    assert re.search(r"% .* cc1$", output, re.M) and re.search(r"[1-9]\d* passed, 0 failed", output)
    assert "cc1" in (clone / "build/demo.svg").read_text()
    run("stage/usr/local/bin/bidrec", "--version")


@pytest.mark.host
def test_a_flame_graph():
    paste(block("flame.svg"))
    assert "hot_spin" in Path("flame.svg").read_text()


@pytest.mark.host
def test_first_steps(perf_copies):
    record("-o", "base.data", SPIN, 100)
    record("-o", "new.data", SPIN, 50)
    child = start("sh", "-c", "./program 100000; true")
    text = block("bidrec doctor").replace("1234", str(child.pid)).replace("10s", "0.3s")
    output = paste(text.replace("-- ./program", "--runs 1 -- ./program 50")).stdout
    assert re.search(r"% +hot_spin", output) and re.search(r"^faster .* hot_spin", output, re.M)
    assert "inject" in output and str(Path("program").resolve()) in output


@pytest.mark.host
def test_a_gate_in_ci():
    """With no perf, an empty home and the binaries gone."""
    for tool in ("bash", "mkdir"):
        os.symlink(shutil.which(tool), f"bin/{tool}")
    bare = {"PATH": f"{Path.cwd()}/bin", "HOME": os.environ["HOME"]}
    paste(block("--strict").replace("-of-main", "-of-main 200").replace("k\n", "k 400\n"), env=bare)
    run("rm", "-r", "home/.debug", "benchmark", "benchmark-of-main")
    paste(block("diff.md"), env=bare, status=1)
    assert "hot_spin" in Path("profile/diff.md").read_text()
    paste(block("tar -czf"))
    shutil.rmtree("profile")
    output = paste(block("tar -xf")).stdout
    assert re.search(r"% +hot_spin", output) and "[.] hot_spin" in output


@pytest.mark.host
@pytest.mark.needs("go")
def test_other_viewers():
    assert "hot_spin" in paste(block("pprof -top")).stdout
    assert re.search(r";main;.*hot_spin \d+$", Path("stacks.folded").read_text(), re.M)


@pytest.mark.host
@pytest.mark.needs("psql")
def test_a_lock_in_postgresql(monkeypatch):
    """One client holds a table and another waits for it, since before the recording."""
    programs = Path(glob.glob("/usr/lib/postgresql/*/bin/initdb")[0]).parent
    data = tempfile.mkdtemp(dir="/tmp")
    os.chown(data, NOBODY.pw_uid, -1)
    monkeypatch.setenv("PGDATA", data)
    run(*nobodys_words(), programs / "initdb", "--no-sync", "--username=test")
    server = start(*nobodys_words(), programs / "postgres", "-k", data, "-h", "")
    query = [programs / "psql", "-h", data, "-At", "-U", "test", "postgres", "-c"]
    try:
        wait_for(lambda: not run(*query, "create table t ()", status=None).returncode)
        for count, statement in enumerate(["lock t; select pg_sleep(600)", "select from t"], 1):
            start(*query, f"begin; {statement}")
            wait_for(lambda: int(run(*query, "select count(*) from pg_locks "
                                     "where relation::regclass::text = 't'").stdout) == count)
        output = paste(block("PGDATA").replace("10s", "1s")).stdout
    finally:
        server.send_signal(signal.SIGQUIT)
        server.wait()
        shutil.rmtree(data)
    assert re.search(r"% .* ProcSleep", output) and "LockAcquire" in Path("wall.svg").read_text()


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
