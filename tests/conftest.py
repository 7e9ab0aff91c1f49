# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Decides which tests can run here, and prints the closing line."""
import os
import shutil

import pytest

import harness


def pytest_collection_modifyitems(config, items):
    other_place = "host" if harness.IN_GUEST else "guest"

    def belongs(item):
        if harness.SOURCE == "sideband" and item.get_closest_marker("bpf"):
            return False
        return not item.get_closest_marker(other_place)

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
    for name in ("DEBUGINFOD_URLS", "PERF_BUILDID_DIR"):
        monkeypatch.delenv(name, raising=False)
    yield
    harness.end_started_processes()


@pytest.fixture(params=harness.READERS)
def reader(request):
    """Each perf that judges the output."""
    return request.param


def pytest_unconfigure(config):
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors, skipped = (
        len(stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped"))
    print(f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" * bool(skipped)))
