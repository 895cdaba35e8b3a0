"""The command line of bench/run."""

from __future__ import annotations

import argparse
import contextlib
import json
import re
import signal
import sys
from pathlib import Path

from . import optional_peers, report
from .executor import ENDING_SIGNALS, Executor
from .processes import BenchmarkError
from .ratios import RING_RATIOS, Round, schedule

FULL = {"rounds": 5, "seconds": 0.25, "kills": 50, "bytes": 256}
QUICK = {**FULL, "rounds": 5, "seconds": 0.1, "kills": 15}

# These are slow, so they run in the first round only.
SLOW = (
    "lock_death/",
    "recovery/",
    "memory/",
    "idle/",
    "panel/",
    "review_",
    "work_jobs/",
    "work_idle/",
    "hub_hosts/",
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description="Measures tabq beside its peers.")
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--quick",
        action="store_true",
        help="short rounds and small sizes; with no --filter, only the ring's ratios",
    )
    parser.add_argument("--charts", metavar="FILE.png", type=Path, help="also draw charts of the results")
    parser.add_argument("--json", action="store_true", help="print the ratios and every figure as JSON")
    parser.add_argument("--filter", metavar="REGEX", default="", help="run only these, such as '^poll/'")
    parser.add_argument("--rounds", type=int, help="how often each benchmark runs")
    parser.add_argument("--seconds", type=float, help="how long each latency or throughput is measured")
    parser.add_argument("--bytes", type=int, help="the size of a message")
    parser.add_argument("--kills", type=int, help="how many lock holders are killed in a round")
    parser.set_defaults(**(QUICK if parser.parse_args().quick else FULL))
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        re.compile(arguments.filter)
    except re.error as error:
        parser.error(f"bad --filter: {error}")
    return arguments


def run_rounds(executor: Executor, arguments: argparse.Namespace) -> tuple[list[Round], dict[str, str]]:
    """Returns each round's figures, and the errors by name. A benchmark that fails loses all its figures."""
    known = executor.names()
    names = [name for name in known if re.search(arguments.filter, name)]
    if arguments.quick and not arguments.filter:
        names = [name for name in names if any(name in (ratio.top, ratio.bottom) for ratio in RING_RATIOS)]
    if not names:
        raise BenchmarkError(f"--filter matches none of: {' '.join(known)}")
    for name in list(names):
        if missing := optional_peers.missing_programs(name):
            print(f"bench/run: skipping {name}, which needs {' and '.join(missing)}", file=sys.stderr)
            names.remove(name)
    rounds: list[Round] = []
    errors: dict[str, str] = {}
    for number in range(arguments.rounds):
        print(f"Round {number + 1} of {arguments.rounds}", file=sys.stderr)
        rounds.append({})
        for name in schedule(names, number):
            if name in errors or (number > 0 and name.startswith(SLOW)):
                continue
            try:
                rounds[-1][name] = executor.measure(name)
            except BenchmarkError as error:
                errors[name] = str(error)
                print(f"bench/run: {name}: {error}", file=sys.stderr)
    return [{name: run for name, run in one.items() if name not in errors} for one in rounds], errors


def main() -> int:
    arguments = parse_arguments()
    for ending in ENDING_SIGNALS:
        signal.signal(ending, lambda number, _frame: sys.exit(128 + number))
    settings = {name: getattr(arguments, name) for name in FULL}
    flags = [f"--{name}={value}" for name, value in settings.items() if name != "rounds"]
    try:
        executor = Executor(arguments.program, flags, arguments.seconds, arguments.quick)
        with contextlib.closing(executor):
            rounds, errors = run_rounds(executor, arguments)
    except BenchmarkError as error:
        print(f"bench/run: {error}", file=sys.stderr)
        return 2
    results = report.document(rounds, errors, settings)
    print(json.dumps(results, indent=2) if arguments.json else report.tables(results))
    if arguments.charts:
        from . import charts  # matplotlib is installed only for this.

        charts.draw(results, arguments.charts)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
