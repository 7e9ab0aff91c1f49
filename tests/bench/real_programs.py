# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""bidrec's stacks of real programs, against those that perf unwinds from the same samples."""
import collections
import glob
import os
import shutil
import sys
from pathlib import Path

import agreement
from harness import BIDREC, record, run
from loads import SCRIPT, build
from measure import row, table, version

RUST = """use std::collections::*;
fn main() { for n in 0..40u64 {
  let mut map: BTreeMap<String, Vec<u64>> = BTreeMap::new();
  for i in 0..100000 { map.entry(format!("{}", i * n % 977)).or_default().push(i * 7919 % 1013) }
  for values in map.values_mut() { values.sort() } } }"""
GO = """package main
import ("encoding/json"; "sort"; "strconv")
func main() { for n := 0; n < 60; n++ { var words []string
  for i := 0; i < 40000; i++ { words = append(words, strconv.Itoa(i * 7919 % 10007)) }
  sort.Strings(words); text, _ := json.Marshal(words); json.Unmarshal(text, &words) } }"""
PYTHON = """import json, re
for n in range(400):
    re.findall(r"\\d+", json.dumps(sorted({str(i * n % 997): i for i in range(9000)}.items())))"""
REDIS = """redis-server --port 0 --unixsocket redis.sock --save '' >/dev/null & sleep 0.3
redis-benchmark -s redis.sock -n 40000 -P 8 -t set,get,lpush,zadd,lrange_100 -q; kill $!"""
QUERY = ("select count(distinct md5(a::text)), sum(b) from generate_series(1, 400000) a, "
         "lateral (select a % 97 as b) c;")


def postgres():
    folder = glob.glob("/usr/lib/postgresql/*/bin")[0]
    user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (not os.geteuid())
    os.chmod(".", 0o777)
    shutil.rmtree("db", ignore_errors=True)
    run(*user, f"{folder}/initdb", "--no-sync", "db")
    return [*user, "sh", "-c", f'echo "{QUERY}" | {folder}/postgres --single -D db postgres']


def compiled(name, source, *compiler):
    Path(name).write_text(source)
    run(*compiler, name)
    return ["./main"]


def node():
    Path("jit.js").write_text(SCRIPT)
    return ["node", "jit.js", 200]


PROGRAMS = {
    "A C++ build": lambda: build(0.5)[1:],
    "Redis": lambda: ["sh", "-c", REDIS],
    "PostgreSQL": postgres,
    "Python": lambda: [sys.executable, "-c", PYTHON],
    "OpenSSL": lambda: "openssl speed -seconds 1 -bytes 1024 -multi 1 sha512 rsa2048".split(),
    "Rust": lambda: compiled("main.rs", RUST, "rustc", "-O"),
    "Go": lambda: compiled("main.go", GO, "go", "build"),
    "Node.js": node,
}
VERDICTS = ["same", "perf stops early", "bidrec stops early", "different"]


def explain(kind, pairs):
    """Where the two stacks part most often."""
    places = collections.Counter(
        next((f"{one[i - 1] if i else None} then {a} or {b}"
              for i, (a, b) in enumerate(zip([*one, None], [*other, None])) if a != b), "")
        for one, other in pairs)
    for place, count in places.most_common(2):
        print(f"  {kind}, {count} times: {place}", file=sys.stderr)


def real_programs(settings):
    perf = settings.perf[-1]
    table(f"Stacks against those of {version(perf)}, in percent", "Program", "Samples",
          "Whole with -g", *VERDICTS, "Changed by pruning")
    for title, prepare in PROGRAMS.items():
        command = prepare()
        run(BIDREC, "--call-graph=dwarf", "--full-dumps", "-F", "1000", *command)
        pairs, changed = agreement.compare(perf)
        count = sum(map(len, pairs.values()))
        row(title, count, f'{100 * record("-g", *command)["stacks"]["whole_share"]:.2f}',
            *(f"{100 * len(part) / count:.2f}"
              for part in [*map(pairs.__getitem__, VERDICTS), changed]))
        for kind in VERDICTS[1:]:
            explain(kind, pairs[kind])
        explain("pruned", changed)
