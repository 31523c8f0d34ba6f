"""Commands for komi and rules. Both may change at any time, and both outlive the game."""

import json

from goengine.board.rules import parse_rules
from goengine.protocols.gtp.registry import command
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import format_number


@command("komi")
def komi(session: Session, points: float) -> None:
    session.game.komi = points


@command("get_komi")
def get_komi(session: Session) -> str:
    return format_number(session.game.komi)


@command("kata-set-rules")
def set_rules(session: Session, first: str, *rest: str) -> None:
    session.rules = session.game.rules = parse_rules(" ".join([first, *rest]))
    if session.rules.komi is not None:
        session.game.komi = session.rules.komi


@command("kata-set-rule")
def set_rule(session: Session, rule: str, value: str) -> None:
    set_rules(session, json.dumps(session.game.rules.to_json() | {rule: value}))


@command("kata-get-rules")
def get_rules(session: Session) -> str:
    return json.dumps(session.game.rules.to_json(), separators=(",", ":"))


@command("kgs-rules")
def kgs_rules(session: Session, name: str) -> None:
    set_rules(session, "chinese-kgs" if name.lower() == "chinese" else name)
