"""The table of commands. A handler takes the session, then one argument a word, converted as its annotation says."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import (
    BadSyntax,
    GtpError,
    Vertex,
    parse_colour,
    parse_integer,
    parse_number,
    parse_vertex,
)

Handler = Callable[..., str | None]
_Handler = TypeVar("_Handler", bound=Handler)

COMMANDS: dict[str, Handler] = {}

_PARSERS: dict[Any, Callable[[str], object]] = {
    Colour: parse_colour,
    Vertex: parse_vertex,
    int: parse_integer,
    int | None: parse_integer,
    float: parse_number,
    str: str,
}


def command(*names: str) -> Callable[[_Handler], _Handler]:
    """Register a handler. It returns its response, or raises GoError having changed nothing."""

    def register(handler: _Handler) -> _Handler:
        COMMANDS.update(dict.fromkeys(names, handler))
        return handler

    return register


def call(handler: Handler, session: Session, words: list[str]) -> str | None:
    signature = inspect.signature(handler)
    try:
        signature.bind(session, *words)
    except TypeError as error:
        raise BadSyntax from error
    kinds = [parameter.annotation for parameter in signature.parameters.values()]
    # Words beyond the last parameter belong to it, as *words.
    return handler(session, *[_PARSERS[kinds[min(at, len(kinds) - 1)]](word) for at, word in enumerate(words, 1)])


@contextmanager
def refusing_with(words: str) -> Iterator[None]:
    """Give any refusal the standard's words. The cause goes to the log."""
    try:
        yield
    except (GoError, OSError) as error:
        raise GtpError(words) from error
