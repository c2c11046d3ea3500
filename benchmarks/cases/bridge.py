"""Frames to R and back. Use the wall clock: the work is done in other processes.

rpy2's `pandas2ri` is the peer, if R's Python has pandas.
"""

import subprocess
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import Contest
from tidyval import r
from tidyval.r.locate import find_interpreter, worker_environment

SIZES = [(250, 8), (1_000_000, 20), (100, 2000)]
MAKE = "list2DF(setNames(rep(list(numeric({rows}) + 0.5), {columns}), seq_len({columns})))"
# It converts once for each line that it reads, and answers with an empty line.
PEER = """
import sys, numpy, pandas
from rpy2 import robjects
from rpy2.robjects import pandas2ri
rows, columns = map(int, sys.argv[1:3])
here, there = pandas.DataFrame(numpy.random.rand(rows, columns)), robjects.r(sys.argv[3])
with (robjects.default_converter + pandas2ri.converter).context() as converter:
    print(flush=True)
    for line in sys.stdin:
        converter.py2rpy(here.rename(columns=str)) if "to" in line else converter.rpy2py(there)
        print(flush=True)
"""


def _convert(peer: "subprocess.Popen[str]", direction: str) -> None:
    assert peer.stdin and peer.stdout
    print(direction, file=peer.stdin, flush=True)
    assert peer.stdout.readline()


def contests() -> Iterator[Contest]:
    python = find_interpreter().python
    for rows, columns in SIZES:
        frame = pl.DataFrame(np.random.default_rng(1).random((rows, columns)))
        make = MAKE.format(rows=rows, columns=columns)
        with subprocess.Popen(
            [python, "-I", "-c", PEER, str(rows), str(columns), make],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=worker_environment(python),
            text=True,
        ) as peer:
            has_pandas = bool(peer.stdout and peer.stdout.readline())
            jobs = {"to R": partial(r.eval, "NULL", x=frame), "from R": partial(r.eval, make)}
            for direction, ours in jobs.items():
                peers = {"pandas2ri": partial(_convert, peer, direction)} if has_pandas else {}
                yield Contest(f"frame {direction}", f"{rows:,} x {columns:,}", ours, peers)
