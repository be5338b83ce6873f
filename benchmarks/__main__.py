"""Measure MVA Studio beside its peers, and print the figures as Markdown."""

import os
import pkgutil
import platform
import sys
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module
from pathlib import Path
from time import monotonic

from benchmarks import cases
from benchmarks.measuring import Options


def main() -> None:
    known = {
        found.name: import_module(f"{cases.__name__}.{found.name}")
        for found in pkgutil.iter_modules(cases.__path__)
    }
    parser = ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="cases:\n" + "\n".join(f"  {name:12}{case.__doc__}" for name, case in known.items()),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help="by default, all of them")
    parser.add_argument("--rounds", type=int, default=5, help="a figure is the median of so many rounds")
    parser.add_argument("--quick", action="store_true", help="fewer turns, peers and calls")
    parser.add_argument("--connections", type=int, default=4, help="requests in flight under load")
    parser.add_argument("--files", type=Path, nargs="+", default=[], help="data files to count tokens on")
    parser.add_argument(
        "--databases", nargs="+", default=[], metavar="URL", help="scratch databases to time tenants on, too"
    )
    given = parser.parse_args()
    if unknown := set(given.cases) - set(known):
        parser.error(f"There is no case {', '.join(unknown)}. Choose from: {', '.join(known)}.")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in given.cases or known:
        started = monotonic()
        with tempfile.TemporaryDirectory(prefix="mva-benchmark-") as folder:
            options = Options(
                Path(folder), given.rounds, given.connections, given.files, given.databases, given.quick
            )
            for table in known[name].run(options):
                print(f"\n{table}", flush=True)
        print(f"({name} took {monotonic() - started:.0f} s)", file=sys.stderr)


if __name__ == "__main__":
    main()
