"""The loop: one line in, one response out."""

import importlib

from goengine.errors import GoError
from goengine.protocols.gtp.registry import COMMANDS, call
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.streams import InputLine
from goengine.protocols.gtp.syntax import MAX_LINE_BYTES, GtpError, failure, parse_request, success
from goengine.protocols.gtp.thinking import ponder

# Importing a module registers its commands. Clients want `protocol_version`, the first in `admin`, listed first.
for _module in (
    *("admin", "position", "moves", "clocks", "rules", "scoring"),
    *("analysis", "parameters", "inspection", "gogui", "servers"),
):
    importlib.import_module(f"goengine.protocols.gtp.commands.{_module}")

_IDLE_SECONDS = 0.1  # between checks that the engine has not failed to start


def serve(session: Session) -> None:
    """Answer commands until `quit`, or until either stream closes. Raise StartupFailed if there is no engine."""
    while not (session.has_quit or session.output.closed):
        session.startup.check()
        ponder(session)
        try:
            line = session.input.take(_IDLE_SECONDS)
        except EOFError:
            break
        if line:
            _respond(session, line)
            _update_journal(session)
    # Even the shortest session must tell a script that its options were bad.
    session.startup.check(wait=True)


def _update_journal(session: Session) -> None:
    """This comes after the response, so that neither counting nor the disk is on the engine's clock."""
    if session.journal.is_following:
        session.journal.update(session.game, lambda game: session.engine.judge(game).result)


def _respond(session: Session, line: InputLine) -> None:
    request = parse_request(line.content)
    if request is None:
        return
    session.output.log("<", " ".join([request.id, request.name, *request.words]).strip())
    session.line = line
    session.id = request.id
    session.is_streaming = False
    try:
        if request.too_long:
            raise GtpError(f"line longer than {MAX_LINE_BYTES} bytes")
        if request.name not in COMMANDS:
            raise GtpError("unknown command")
        response = success(request.id, call(COMMANDS[request.name], session, request.words) or "")
    except GoError as error:
        if reason := (error if session.is_streaming else error.__cause__):
            session.output.log("#", str(reason))
        response = failure(request.id, str(error))
    session.output.send("\n" if session.is_streaming else response)
