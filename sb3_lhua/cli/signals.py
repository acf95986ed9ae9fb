"""Stopping a long command tidily."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def on_first_interrupt(request_stop: Callable[[], None]) -> Iterator[None]:
    """Call ``request_stop`` on Ctrl-C or a job scheduler's SIGTERM. A second one acts as usual."""
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def handle(*_: Any) -> None:
        restore()
        request_stop()

    for number in before:
        signal.signal(number, handle)
    try:
        yield
    finally:
        restore()
