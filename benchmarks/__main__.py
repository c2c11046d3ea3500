"""Run the benchmarks. A run of them all rewrites the table in docs/benchmarks.md."""

import argparse
import pkgutil
from collections.abc import Iterator
from importlib import import_module

from benchmarks import cases
from benchmarks.harness import peak_megabytes, seconds
from benchmarks.table import Row, write_table


def measure(family: str, options: argparse.Namespace) -> Iterator[Row]:
    for contest in import_module(f"benchmarks.cases.{family}").contests():
        if options.match in f"{contest.job} {contest.size}":
            memory = peak_megabytes(contest.ours)
            ours = seconds(contest.ours, options.clock)
            jobs = {} if options.no_peers else contest.peers
            peers = {name: seconds(job, options.clock) for name, job in jobs.items()}
            yield Row(family, contest.job, contest.size, ours, memory, peers, contest.goal)


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("families", nargs="*", help=f"any of {', '.join(known)}")
    parser.add_argument("--match", default="", help="only contests whose job or size has this text")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall")
    parser.add_argument("--no-peers", action="store_true", help="time tidyval alone")
    options = parser.parse_args()
    rows = []
    for family in options.families or known:
        for row in measure(family, options):
            print(row, flush=True)
            rows.append(row)
    if options == parser.parse_args([]):
        write_table(rows)


if __name__ == "__main__":
    main()
