# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Decides which tests can run here, and prints the closing line."""
import fcntl
import os
import shutil
import tempfile
from pathlib import Path

import pytest

import harness


def pytest_collection_modifyitems(config, items):
    left_out = {"host" if harness.IN_GUEST else "guest": True,
                "bpf": harness.SOURCE == "sideband", "plain": harness.SANITIZED,
                "peers": len(harness.READERS) == 1,
                "lengthy": "lengthy" not in config.option.markexpr,
                "runtimes": not os.environ.get("BIDREC_TEST_RUNTIMES")}

    def belongs(item):
        return not any(left_out.get(marker.name) for marker in item.iter_markers())

    config.hook.pytest_deselected(items=[item for item in items if not belongs(item)])
    items[:] = filter(belongs, items)


def pytest_runtest_setup(item):
    if item.get_closest_marker("root") and os.geteuid():
        harness.skip("needs root")
    if item.get_closest_marker("bpf") and not harness.has_bpf():
        harness.skip("needs a BPF mapping source; see bidrec doctor")
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                harness.skip(f"needs {program}")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test runs in its own folder, with its own home and so its own symbol store."""
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("DEBUGINFOD_URLS", "PERF_CONFIG", "SUDO_UID"):
        monkeypatch.delenv(name, raising=False)
    yield
    harness.end_started_processes()


@pytest.fixture
def tmpfs():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@pytest.fixture
def perf_copies(scratch, tmpfs, monkeypatch):
    """Puts perf's cache on another file system. A hard link there would move the ctime of a
    system library, which the tests that run meanwhile would take for a change."""
    os.symlink(tmpfs, "home/.debug")
    monkeypatch.setenv("TMPDIR", str(tmpfs))


@pytest.fixture
def clone(tmp_path_factory):
    """A clone of the files as they are now. Tests take turns in it, and share what it has built."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    with open(shared / "clone.lock", "w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        if not (shared / "clone").exists():
            shutil.copytree(harness.ROOT, shared / "origin",
                            ignore=shutil.ignore_patterns(".git", "build"))
            harness.run("sh", "-c", "git init -q && git add . && git -c user.name=test "
                        "-c user.email=test@localhost commit -qm test && git clone -q . ../clone",
                        cwd=shared / "origin")
        yield shared / "clone"


@pytest.fixture
def sysctl():
    """Gives a sysctl a value for one test. Outside a guest, it can only find it so already."""
    before = {}

    def require(name, value):
        path = Path("/proc/sys", name)
        if harness.IN_GUEST:
            before.setdefault(path, path.read_text())
            path.write_text(str(value))
        elif int(path.read_text()) != value:
            pytest.skip(f"needs {name} at {value}; make test-vm covers it")

    yield require
    for path, text in reversed(before.items()):
        path.write_text(text)


@pytest.fixture(params=[harness.SOURCE] if harness.SOURCE else ["auto", "sideband"])
def source(request, monkeypatch):
    """Runs a test with BPF, if this machine has it, and without."""
    monkeypatch.setattr(harness, "SOURCE", request.param)
    return "bpf" if request.param != "sideband" and harness.has_bpf() else "sideband"


@pytest.fixture
def public(scratch, monkeypatch):
    """Moves to a folder of nobody's, with bidrec and a program in it. Such tests take turns, since
    a user's recorders share one limit on locked memory."""
    turn = open(__file__)
    fcntl.flock(turn, fcntl.LOCK_EX)
    folder = Path(tempfile.mkdtemp(prefix="bidrec-test-", dir="/var/tmp"))
    for program in (harness.BIDREC, harness.SPIN):
        shutil.copy(program, folder)
    os.chown(folder, harness.NOBODY.pw_uid, harness.NOBODY.pw_gid)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))
    yield folder
    shutil.rmtree(folder)
    turn.close()


@pytest.fixture
def ordinary_rights(sysctl):
    sysctl("kernel/perf_event_paranoid", 2)


@pytest.fixture(params=harness.READERS)
def reader(request):
    """Each perf that judges the output."""
    return request.param


def pytest_unconfigure(config):
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors, skipped = (
        len(stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped"))
    print(f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" * bool(skipped)))
