# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""bidrec diff, on recordings and on profiles whose truth is known."""
import json
import random
import shutil
import xml.etree.ElementTree
from pathlib import Path

import pytest

import elves
from harness import BIDREC, SPIN, WORKLOADS, record, report, run

pytestmark = pytest.mark.host
PERIOD = 250000
USUAL = {"main;a": 800, "main;b": 1200, "main;c;d": 900, "main;c": 500,
         **{f"main;e;small{i}": 15 for i in range(40)}}


def write(name, changes=None, speed=1, seed=0, stacks=USUAL):
    """Folded stacks with the noise of sampling."""
    dice = random.Random(f"{name}{seed}")
    means = {stack: count * speed * (changes or {}).get(stack, 1)
             for stack, count in stacks.items()}
    Path(name).write_text("".join(
        f"app;{stack} {PERIOD * max(round(dice.gauss(mean, mean ** 0.5)), 0)}\n"
        for stack, mean in means.items()))
    return name


def diff(*arguments, status=None):
    result = run(BIDREC, "diff", "--format=json", "--fail-above=5", *arguments, status=status)
    found = json.loads(result.stdout)
    assert result.returncode == found["failed"]
    return found


def blamed(*arguments):
    return [function["name"] for function in diff(*arguments)["functions"] if function["fails"]]


@pytest.mark.parametrize("speed", [0.85, 1, 1.3])
def test_only_the_function_that_changed_is_blamed_on_any_machine(speed):
    for seed in range(20):
        slower = write("new", {"main;a": 1.45}, speed, seed)
        assert blamed(write("base", seed=seed), slower) == ["a"]
        assert not blamed("base", write("same", speed=speed, seed=seed))
    found = diff("base", "same")
    assert found["machine_factor"] == pytest.approx(speed, rel=0.08)
    assert found["machine_differs"] == (speed != 1) == any("all over" in n for n in found["notes"])


@pytest.mark.parametrize("stacks", [{"a": 4000}, {"a": 3600, "b": 400}, {"a": 3900, "b": 50}])
def test_a_function_that_has_most_of_the_time(stacks):
    assert blamed(write("base", stacks=stacks), write("new", {"a": 1.3}, stacks=stacks)) == ["a"]


def test_one_function_and_its_callee_do_not_pass_for_the_machine():
    stacks = {"a": 2400, "a;b": 70}
    assert blamed(write("base", stacks=stacks), write("new", speed=2, stacks=stacks)) == ["a"]


def test_getting_faster_blames_nothing():
    faster = {stack: 0.5 for stack in USUAL if stack != "main;a"}
    assert not blamed(write("base"), write("new", faster))


def test_growth_that_is_spread_over_callees():
    small = {stack: 1.8 for stack in USUAL if "small" in stack}
    assert blamed(write("base"), write("new", small)) == ["e"]


def test_names_match_across_builds():
    assert not blamed(write("base", stacks={"f.isra.0": 2000, "g": 2000}),
                      write("new", stacks={"f.constprop.1": 1900, "f.cold": 100, "g": 2000}))


def test_several_profiles_give_their_real_spread():
    for i, factor in enumerate([0.6, 1, 1.5]):
        write(f"base{i}", {"main;a": factor})
        write(f"steady{i}")
        write(f"slow{i}", {"main;a": 1.45})
    assert blamed("base1", "slow0") == blamed("steady*", "slow0, slow1,slow2") == ["a"]
    assert "sampling noise" in str(diff("base1", "slow0")["notes"])
    assert not blamed("base*", "slow*") and not diff("base*", "slow*", status=0)["notes"][1:]


def test_recordings_with_their_bundles_and_small_baselines():
    for side, milliseconds in (("base", 100), ("new", 300)):
        record("-gN", "-o", f"{side}.data", "--bundle", side, "sh", "-c",
               f"{elves.install('alpha', 'a')} {milliseconds}; {elves.install('beta', 'b')} 200; "
               f"{SPIN} 200; rm a b")
    for ending in ("folded", "pb.gz"):
        report("base.data", "-o", f"base.{ending}")
        assert Path(f"base.{ending}").stat().st_size < 64 << 10
    for base in ("base.data", "base.folded", "base.pb.gz"):
        assert blamed(base, "new.data") == ["hot_alpha"]
        first = diff(base, "new.data")["functions"][0]
        assert first["change"] == pytest.approx(2e8, rel=0.3) and 0 < first["noise"] < 1e8
    assert not blamed("new.data", "base.data")


def test_formats():
    arguments = [BIDREC, "diff", write("base"), write("new", {"main;a": 1.6, "main;b": 0.5})]
    text = run(*arguments, "--fail-above", "5 %", status=1).stdout
    assert "FAILS" in text and "faster" in text and max(map(len, text.splitlines())) <= 80
    assert "| ` a ` | slower | +1" in run(*arguments, "--format", "Markdown").stdout
    run(*arguments, "-o", "diff.svg")
    frames = xml.etree.ElementTree.parse("diff.svg").findall(".//{*}g/{*}g")
    colours = {frame[0].text.split()[0]: frame[1].get("fill") for frame in frames}
    assert colours["a"].startswith("hsl(0,") and colours["b"].startswith("hsl(220,")


def test_what_cannot_be_told():
    record("-o", "clock", SPIN, 20)
    record("-o", "faults", "-e", "page-faults", "-c", "1", WORKLOADS / "alpha", 1)
    record("-o", "empty", "-F", "1", "true")
    report("faults", "-o", "faults.folded")
    shutil.copy(SPIN, "program")
    for other, words in (("faults", "events differ"), ("faults.folded", "is of time"),
                         ("empty", "no samples"), ("absent", "cannot open"),
                         ("program", "is not a")):
        assert words in run(BIDREC, "diff", "--fail-above=5", "clock", other, status=125).stderr
    assert "bidrec diff" in run(BIDREC, "compare", "clock", "faults", status=125).stderr
