"""The handshake, and other commands about the program itself. None waits for the compiler."""

import time

from goengine.protocols.gtp.registry import COMMANDS, command
from goengine.protocols.gtp.session import Session


@command("protocol_version")
def protocol_version(session: Session) -> str:
    return "2"


@command("name")
def name(session: Session) -> str:
    return " ".join(session.name.split())


@command("version")
def version(session: Session) -> str:
    """Clients show this reply, so it carries a fallback's notice to any GUI, and the greeting to KGS."""
    if session.notice:
        session.startup.check(wait=True)
    remarks = [session.notice and session.notice(), session.journal.greeting]
    return " ".join(" - ".join(filter(None, [session.version, *remarks])).split())


@command("known_command")
def known_command(session: Session, *words: str) -> str:
    return "true" if " ".join(words) in COMMANDS else "false"


@command("list_commands")
def list_commands(session: Session) -> str:
    return "\n".join(COMMANDS)


@command("quit")
def end_session(session: Session) -> None:
    session.has_quit = True


@command("cputime", "gomill-cpu_time")
def cputime(session: Session) -> str:
    return f"{time.process_time():.3f}"


@command("stop", "stop-ponder")
def stop(session: Session) -> None:
    """Any line ends an analysis, so that much is done by arriving."""
    session.stop_pondering()


@command("gogui-interrupt")
def understands_interrupt(session: Session) -> None:
    """Listing this tells GoGui that it may send `# interrupt`."""
