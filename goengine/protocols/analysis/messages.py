"""One JSON object to a line, each way."""

import json
import math
import threading
from typing import Any

from goengine.errors import GoError
from goengine.protocols.pipes import Output

MAX_LINE_BYTES = 1 << 20
MAX_NESTING = 32

Message = dict[str, Any]

_MAX_REASON_CHARACTERS = 300
_LAST_LINE_SECONDS = 1.0


class BadField(GoError):
    def __init__(self, field: str, reason: str) -> None:
        super().__init__(reason)
        self.field = field


def decode(line: bytes) -> Message:
    """Return the object on a line. Whatever this accepts can be echoed as valid JSON."""
    if len(line) > MAX_LINE_BYTES:
        raise GoError(f"the line is longer than {MAX_LINE_BYTES} bytes")
    too_deep = GoError(f"the line is nested more than {MAX_NESTING} deep")
    try:
        message = json.loads(line.decode("utf-8-sig"), parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise GoError(f"the line is not valid JSON: {error}") from None
    if not isinstance(message, dict):
        raise GoError("the line is not a JSON object")
    level: list[Any] = [message]
    for _ in range(MAX_NESTING):
        members = (member for each in level for member in (each.values() if isinstance(each, dict) else each))
        level = [member for member in members if isinstance(member, dict | list)]
    if level:
        raise too_deep
    return message


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def refusal(error: GoError, query_id: object = None) -> Message:
    message = {"id": query_id} if isinstance(query_id, str) else {}
    message["error"] = str(error)[:_MAX_REASON_CHARACTERS]
    if isinstance(error, BadField):
        message["field"] = error.field
    return message


def warning(query_id: str, field: str, text: str) -> Message:
    return {"id": query_id, "warning": text[:_MAX_REASON_CHARACTERS], "field": field}


class Replies:
    """The output, shared by threads."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._lock = threading.Lock()

    @property
    def closed(self) -> bool:
        return self._output.closed

    def send(self, message: Message) -> None:
        line = json.dumps(message, separators=(",", ":"), allow_nan=False) + "\n"
        with self._lock:
            if not self.closed:
                self._output.send(line)

    def close(self) -> None:
        """Let a line that has begun end, unless nobody is reading, and send no more."""
        acquired = self._lock.acquire(timeout=_LAST_LINE_SECONDS)
        self._output.closed = True
        if acquired:
            self._lock.release()
