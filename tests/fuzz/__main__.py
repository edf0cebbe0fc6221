"""Fuzz for longer than the tests do. In tests/, run: python -m fuzz --minutes 30"""

import argparse
import faulthandler
import resource
import shutil
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from helpers import ROOT

from fuzz.cases import Hang, run_case
from fuzz.targets import TARGETS

_MOST_BYTES = 3 << 30


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1, help="of processor time")
    parser.add_argument("--target", choices=TARGETS, action="append", help="by default all")
    parser.add_argument("--first", type=int, default=0, help="the first case's number")
    parser.add_argument("--cases", type=int, default=sys.maxsize, help="at most, for each target")
    parser.add_argument("--out", type=Path, default=ROOT / "runs" / "fuzz", help="for the inputs")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    faulthandler.enable()  # after a crash, the input is still in `last`
    resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))

    # Each target gets the same time, however slow its cases are.
    seconds, cases, faults = dict.fromkeys(given.target or TARGETS, 0.0), Counter(), Counter()
    try:
        while sum(seconds.values()) < 60 * given.minutes and (
            left := [target for target in seconds if cases[target] < given.cases]
        ):
            target, started = min(left, key=seconds.get), time.process_time()
            _try(target, given.first + cases[target], given.out, faults)
            seconds[target] += time.process_time() - started
            cases[target] += 1
    finally:
        for target in seconds:
            print(f"{target}: {cases[target]} cases in {seconds[target]:.0f} s")
        print(f"{cases.total()} cases in {sum(seconds.values()):.0f} s, {faults.total()} failed")
    return bool(faults)


def _try(target, number, folder, faults):
    """Prints each kind of fault once, and keeps the input of every one."""
    try:
        run_case(target, number, folder / "last")
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # polars' panics are no `Exception`
        place = traceback.extract_tb(error.__traceback__)[-2 if isinstance(error, Hang) else -1]
        kind = (place.filename, place.lineno, isinstance(error, AssertionError) and str(error))
        shutil.copy(folder / "last", folder / f"{target}-{number}")
        print(f"{target} {number}: {type(error).__name__} in {place.name}", flush=True)
        if not faults[kind]:
            traceback.print_exception(error)
        faults[kind] += 1


sys.exit(main())
