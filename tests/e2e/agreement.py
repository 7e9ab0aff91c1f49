# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Compares bidrec's stacks with those that perf unwinds from full dumps of the same samples."""
import collections

from harness import BUILD, perf, run


def frames_of(file, reader):
    """For each sample, the address and the binary of each frame in user space."""
    text = perf("script", "--max-stack", "5000", "--no-inline", "--ns", "-F", "tid,time,ip,sym,dso",
                file=file, reader=reader, quiet=False)
    blocks = [block.strip().splitlines() for block in text.split("\n\n") if block.strip()]
    return {head.strip(): [(line.split()[0], line[line.rindex(" (") + 1:]) for line in lines
                           if int(line.split()[0], 16) < 1 << 63] for head, *lines in blocks}


def restacked(how, reader):
    with open(f"{how}.data", "wb") as output:
        run(BUILD / "tests/tools/restack", how, "perf.data", stdout=output)
    return frames_of(f"{how}.data", reader)


def verdict(ours, theirs):
    while theirs and theirs[-1][1] == "([unknown])":
        theirs = theirs[:-1]
    if ours == theirs:
        return "same"
    if ours[:len(theirs)] == theirs:
        return "perf stops early"
    return "bidrec stops early" if theirs[:len(ours)] == ours else "different"


def compare(reader):
    """The verdicts on the chains of perf.data, and how many pruned dumps give another stack."""
    full, chains, pruned = (frames_of("perf.data", reader), restacked("chains", reader),
                            restacked("pruned", reader))
    assert full.keys() == chains.keys() == pruned.keys()
    pairs = collections.defaultdict(list)
    for key, theirs in full.items():
        pairs[verdict(chains[key], theirs)].append((chains[key], theirs))
    return pairs, [(pruned[key], full[key]) for key in full if pruned[key] != full[key]]
