"""Run the benchmarks. A run of them all rewrites the table in docs/benchmarks.md."""

import argparse
import pkgutil
import re
import time
from collections.abc import Iterator
from importlib import import_module

from benchmarks import cases
from benchmarks.harness import Contest, peak_megabytes, peer_seconds, seconds
from benchmarks.table import Row, write_table


def run(family: str, contest: Contest, options: argparse.Namespace) -> Row:
    memory = peak_megabytes(contest.ours)
    ours = seconds(contest.ours, options.clock)
    tenfold = None if contest.tenfold is None else seconds(contest.tenfold, options.clock)
    jobs = {} if options.no_peers else contest.peers
    peers = {name: peer_seconds(job, options.clock) for name, job in jobs.items()}
    return Row(family, contest.job, contest.size, ours, memory, peers, contest.goal, tenfold)


def measure(family: str, options: argparse.Namespace) -> Iterator[Row]:
    """A failure stops the run, and says where."""
    place = "while setting up its first contest"
    try:
        for contest in import_module(f"benchmarks.cases.{family}").contests():
            name = f"{contest.job} [{contest.size}]"
            if re.search(options.match, name):
                place = f"in {name}"
                yield run(family, contest, options)
            place = f"while setting up the contest after {name}"
    except Exception as error:
        error.add_note(f"The family {family} failed {place}. Its rows were not rewritten.")
        raise


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("families", nargs="*", help=f"any of {', '.join(known)}")
    parser.add_argument("--match", default="", help="a pattern to look for in the job and size")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall")
    parser.add_argument("--no-peers", action="store_true", help="time tidyval alone")
    parser.add_argument("--write", action="store_true", help="put a part's rows in the table too")
    options = parser.parse_args()
    is_written = options.write or options == parser.parse_args([])
    for family in options.families or known:
        start = time.perf_counter()
        rows = []
        for row in measure(family, options):
            print(row, flush=True)
            rows.append(row)
        print(f"-- {family} took {time.perf_counter() - start:.0f} s", flush=True)
        if is_written:
            write_table(rows, () if options.match else [family])


if __name__ == "__main__":
    main()
