"""Progress on stderr: a bar on a terminal, a line now and then in a log."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

import rich.progress
from rich.console import Console

Step = TypeVar("Step")
SECONDS_BETWEEN_LINES = 60

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def track(steps: Sequence[Step], description: str) -> Iterator[Step]:
    if console.is_terminal:
        yield from rich.progress.track(steps, description, console=console, transient=True)
        return
    started = reported = time.monotonic()
    for done, step in enumerate(steps, 1):
        yield step
        if (now := time.monotonic()) - reported > SECONDS_BETWEEN_LINES:
            minutes_left = (now - started) / done * (len(steps) - done) / 60
            console.print(f"{description}: {done}/{len(steps)}, {minutes_left:.0f} min left")
            reported = now
