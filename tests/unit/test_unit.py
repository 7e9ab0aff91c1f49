# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Runs each cmocka program of this folder."""
import os
import re
from pathlib import Path

import pytest

from harness import BUILD, perf, run

HERE = Path(__file__).parent
pytestmark = pytest.mark.host


@pytest.mark.threaded
@pytest.mark.parametrize("name", sorted({path.stem for path in HERE.glob("*.c")} - {"round_trip"}))
def test_unit(name):
    os.symlink(HERE / "pmus", "pmus")
    assert "[  PASSED  ]" in run(BUILD / "tests/unit" / name).stderr


def test_the_writer_reads_back_by_both_readers(reader):
    assert "[  PASSED  ]" in run(BUILD / "tests/unit/round_trip").stderr
    recordings = list(Path().glob("*.data"))
    assert len(recordings) > 20
    for path in recordings:
        times = re.findall(r"(\d+)\.(\d+):", perf("script", "--ns", "-F", "time", file=path,
                                                  reader=reader))
        assert [int("".join(time)) for time in times] == list(
            map(int, path.with_suffix(".times").read_text().split()))
