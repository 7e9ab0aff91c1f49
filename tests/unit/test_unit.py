# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Runs each cmocka program of this folder."""
from pathlib import Path

import pytest

from harness import BUILD, run


@pytest.mark.host
@pytest.mark.parametrize("name", sorted(path.stem for path in Path(__file__).parent.glob("*.c")))
def test_unit(name):
    result = run(BUILD / "tests/unit" / name)
    assert "[  PASSED  ]" in result.stderr
