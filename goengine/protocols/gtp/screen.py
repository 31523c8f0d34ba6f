"""A stream for frames that may be dropped, because nobody need be reading it."""

import threading
from collections.abc import Callable

from goengine.protocols.pipes import Output


class FrameWriter:
    """Writes on a thread of its own, so a full pipe holds up nothing else. `write` is as for `Output`."""

    def __init__(self, write: Callable[[bytes], int]) -> None:
        self._output = Output(write)
        self._busy = threading.Lock()

    def show(self, frame: str) -> None:
        """Write a frame whole, or not at all if the last one is still on its way."""
        if self._busy.acquire(blocking=False):
            threading.Thread(target=self._write, args=(frame,), name="gtp-screen", daemon=True).start()

    def _write(self, frame: str) -> None:
        self._output.send(frame)
        self._busy.release()
