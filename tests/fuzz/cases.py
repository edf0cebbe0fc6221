"""A case is a target and a number, which together seed all its choices."""

import signal
from random import Random

from fuzz.targets import TARGETS

HANG_SECONDS = 10  # of processor time, where a usual case takes milliseconds


class Hang(BaseException):
    """No parser may catch it."""


def run_case(target, number, path):
    """Leaves the damaged input at `path`."""
    earlier = signal.signal(signal.SIGPROF, _stop)
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    try:
        TARGETS[target](Random(f"{target} {number}"), path)
    except BaseException as error:
        error.add_note(
            f"Repeat it with: python -m fuzz --target {target} --first {number} --cases 1"
        )
        raise
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)


def _stop(number, frame):
    raise Hang
