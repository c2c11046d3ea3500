"""Run the benchmarks and print one line for each contest."""

import argparse
import pkgutil
from importlib import import_module

from benchmarks import cases
from benchmarks.harness import seconds


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("families", nargs="*", default=known, help=f"any of {', '.join(known)}")
    parser.add_argument("--match", default="", help="only contests whose job or size has this text")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall")
    parser.add_argument("--no-peers", action="store_true", help="time tidyval alone")
    options = parser.parse_args()
    for family in options.families:
        for contest in import_module(f"benchmarks.cases.{family}").contests():
            if options.match not in f"{contest.job} {contest.size}":
                continue
            ours = seconds(contest.ours, options.clock, warm_up=True)
            jobs = {} if options.no_peers else contest.peers
            peers = {name: seconds(job, options.clock) for name, job in jobs.items()}
            rivals = "".join(f", {name} {t:.4g} s ({t / ours:.1f}x)" for name, t in peers.items())
            print(f"{contest.job} [{contest.size}]: {ours:.4g} s{rivals}; goal {contest.goal}x")


if __name__ == "__main__":
    main()
