# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Each way to install bidrec, and the docs that go with it."""
import os
import re
import shutil
from pathlib import Path

import pytest

import elves
from harness import BIDREC, ROOT, SPIN, hottest, run, skip

pytestmark = [pytest.mark.host, pytest.mark.plain]
COMMANDS = ["record", "report", "diff", "list", "decompress", "compare", "doctor"]


def flags_of(command):
    return set(re.findall(r"^ +(?:-., )?(--[a-z-]+)", run(BIDREC, command, "--help").stdout, re.M))


@pytest.fixture
def make(clone):
    return lambda *goals: run("make", "-C", clone, f"-j{os.cpu_count()}", "CFLAGS=-O0", *goals,
                              env={"PATH": os.environ["PATH"]}) and clone


@pytest.mark.lengthy
def test_install_from_a_clone_and_uninstall(make):
    options = [f"DESTDIR={Path.cwd()}/a stage", "PREFIX=/opt"]
    make("install", *options)
    assert sorted(p.name for p in Path("a stage").glob("**/*") if p.is_file()) == [
        "_bidrec", "bidrec", "bidrec", "bidrec.1"]
    run("a stage/opt/bin/bidrec", SPIN)
    assert hottest() == "hot_spin"
    make("uninstall", *options)
    assert not [path for path in Path("a stage").glob("**/*") if path.is_file()]


@pytest.mark.root
@pytest.mark.needs("dpkg-shlibdeps")
@pytest.mark.lengthy
def test_package(make):
    package, = (make("deb") / "build").glob("bidrec_*.deb")
    assert "libelf1" in run("dpkg-deb", "--field", package, "Depends").stdout
    os.mkdir("system")
    run("dpkg", "--root=system", "--log=log", "--force-depends", "--install", package)
    run("system/usr/bin/bidrec", SPIN)
    assert hottest() == "hot_spin"


@pytest.mark.root
@pytest.mark.lengthy
def test_static_binary_in_an_empty_root(make):
    archive = run("gcc", "-print-file-name=libelf.a").stdout.strip()
    if re.findall(r"(\w) eu_search_tree_init", run("nm", archive).stdout) == ["U"]:
        skip("this system's libelf.a is incomplete")
    elves.install("static", "root/program")
    shutil.copy(make("STATIC=1") / "build/bidrec", "root")
    assert "statically" in run("root/bidrec", "--version").stdout
    run("chroot", "root", "/bidrec", "--buildid-dir", "/store", "/program")
    os.remove("root/program")
    os.rename("root/store", "home/.debug")
    assert hottest(file="root/perf.data", quiet=False) == "hot_static"


@pytest.mark.lengthy
def test_without_zstd(make):
    program = make("ZSTD=0") / "build/bidrec"
    assert "zstd: not built in" in run(program, "--version").stdout
    assert "zstd" not in run("readelf", "-d", program).stdout
    run(program, SPIN)
    assert hottest() == "hot_spin"
    assert "without zstd" in run(program, "-z", "true", status=125).stderr
    run(BIDREC, "true")
    assert "without zstd" in run(program, "list", status=125).stderr


def test_the_man_page_has_every_flag_and_no_other():
    page = (ROOT / "docs/bidrec.1").read_text().replace("\\-", "-")
    described = set(re.findall(r"^\.TP\n.*?(--[a-z-]+)", page, re.M))
    assert described == set.union(*map(flags_of, COMMANDS)) | {"--version"}


def test_the_table_of_perfs_flags_is_true():
    rows = re.findall(r"^\| (`-.*?) \| (\w+)", (ROOT / "docs/perf-flags.md").read_text(), re.M)
    verdicts = {flag: verdict for flags, verdict in rows
                for flag in re.findall(r"--[a-z-]+", flags)}
    table = re.findall(r'^\t(?:REFUSED|SAME_ANYWAY)\("([a-z-]+)"',
                       (ROOT / "user/cli/record.c").read_text(), re.M)
    assert set(verdicts) - flags_of("record") == {f"--{name}" for name in table}
    for flag, verdict in verdicts.items():
        message = run(BIDREC, flag, "--help", status=None).stderr.split("'")[0]
        assert ("is not supported" in message) == (verdict == "Refused"), flag


@pytest.mark.parametrize("command", COMMANDS)
def test_bash_completion(command):
    offered = run("bash", "-c", f'. "$0"; COMP_WORDS=(bidrec {command} --); COMP_CWORD=2; '
                  '_bidrec "$1"; echo "${COMPREPLY[@]}"',
                  ROOT / "docs/packaging/bidrec.bash", BIDREC)
    assert set(offered.stdout.split()) == flags_of(command)


@pytest.mark.needs("zsh")
@pytest.mark.parametrize("command", COMMANDS)
def test_zsh_completion(command):
    offered = run("zsh", "-c", f'words=($1 {command} --); CURRENT=3; '
                  '_arguments() { print -l -- $@ }; complete() { . $1 }; complete $0',
                  ROOT / "docs/packaging/bidrec.zsh", BIDREC)
    assert set(re.findall(r"^\*(--[a-z-]+)", offered.stdout, re.M)) == flags_of(command)
