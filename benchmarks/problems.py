"""The share of local problems whose first move is right, by theme, and how many answers are proved.

python benchmarks/problems.py tactics.jsonl --results FILE [--no-region] [--first N] [search options]
python benchmarks/problems.py tactics.jsonl --results FILE --peer "GTP COMMAND" [--first N]

A case's target is given where it has one. Cases that FILE already holds are not solved again. The solver's constants
were chosen on every other case; the rest are "held out", and come first.
"""

import json
import random
import shlex
import subprocess
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

import click
from cases import read_cases

from goengine.board.game import Game
from goengine.cli.options import SearchOptions, search_options
from goengine.solver.rectangle import Rectangle, vertices_of


class Peer:
    """GNU Go, which reads a target with its owl code, or KataGo. Both are confined to the region."""

    def __init__(self, command: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(shlex.split(command), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._is_gnugo = self._ask("name") == "GNU Go"

    def _ask(self, command: str) -> str:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{command}\n".encode())
        self.process.stdin.flush()
        reply = b"".join(iter(self.process.stdout.readline, b"\n")).decode()
        if not reply.startswith("="):
            raise click.ClickException(f"{command}: {reply}")
        return reply[1:].strip()

    def move(self, case: dict[str, Any], game: Game) -> str:
        for command in (f"boardsize {game.width}", "clear_board", f"komi {game.komi}"):
            self._ask(command)
        for colour in "bw":
            for vertex in game.stones(colour):
                self._ask(f"play {colour} {vertex}")
        inside = vertices_of(Rectangle.parse(":".join(case["region"]), game).points)
        if not self._is_gnugo:
            outside = ",".join([*sorted({*game.vertices()} - {*inside}), "pass"])
            avoid = f"avoid b {outside} 1000 avoid w {outside} 1000"
            move = self._ask(f"kata-search_analyze {case['to_move']} {avoid}").split()[-1]
            if move == "resign":
                raise click.ClickException("KataGo resigned; give it allowResignation=false")
            return move
        if "target" in case:
            return self._ask(f"owl_{'attack' if case['goal'] == 'kill' else 'defend'} {case['target']}").split()[-1]
        return self._ask(f"restricted_genmove {case['to_move']} {' '.join(inside)}")


def ordered_cases(path: Path) -> list[tuple[dict[str, Any], Game]]:
    """Return the cases that have a region in a seeded random order, with the held-out ones first."""
    cases = [(case, game) for case, game in read_cases(path) if "region" in case]
    for has_target in (False, True):
        for index, case in enumerate(case for case, _ in cases if ("target" in case) == has_target):
            case["is_held_out"] = index % 2 == 1
    random.Random(1).shuffle(cases)
    return sorted(cases, key=lambda each: not each[0]["is_held_out"])


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--results", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--no-region", is_flag=True)
@click.option("--first", type=click.IntRange(1))
@click.option("--peer")
@search_options
def main(
    path: Path, results: Path, no_region: bool, first: int | None, peer: str | None, options: SearchOptions
) -> None:
    engine = options.new_engine()
    other = Peer(peer) if peer else None
    if not other:
        engine.solve(ordered_cases(path)[0][1], visits=2)  # so that no problem is charged for loading the kernels
    results.touch()
    answers = {answer["id"]: answer for answer in map(json.loads, results.read_bytes().splitlines())}
    counts = Counter[tuple[str, str]]()
    for case, game in ordered_cases(path)[:first]:
        if case["id"] not in answers:
            began = time.monotonic()
            if other:
                answer = {"move": other.move(case, game).upper(), "proven": False}
            else:
                region = None if no_region else ":".join(case["region"])
                answer = engine.solve(game, target=case.get("target"), region=region).to_json()
            answers[case["id"]] = answer | {"id": case["id"], "seconds": round(time.monotonic() - began, 2)}
            with results.open("a", encoding="utf-8") as file:
                print(json.dumps(answers[case["id"]]), file=file)
        answer = answers[case["id"]]
        is_right = answer["move"] in case["best"]
        if answer["proven"] and not is_right:
            click.echo(f"{case['id']}: published {case['best']}; proved {answer['status']} by {answer['moves']}")
        kinds = ["cases", *["right"] * is_right, *["proved"] * answer["proven"]]
        kinds += ["held out", *["held out and right"] * is_right] * case["is_held_out"]
        counts.update((theme, kind) for theme in (case["theme"], "all") for kind in kinds)
    for theme in sorted({theme for theme, _ in counts}):
        columns = ("cases", "right", "proved", "held out", "held out and right")
        click.echo(f"{theme}: " + ", ".join(f"{counts[theme, kind]} {kind}" for kind in columns))
    click.echo(f"mean seconds: {fmean(answer['seconds'] for answer in answers.values()):.2f}")
    if other:
        other.process.communicate(b"quit\n")


if __name__ == "__main__":
    main()
