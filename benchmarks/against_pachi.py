"""Simulations a second of preset rave and of Pachi without a network, turn about, on one thread each.

python benchmarks/against_pachi.py [--pachi pachi] [--seconds 1]

Pachi's analysis lists only its best moves, so its own figure is read from its log.
"""

import re
import shutil
import subprocess
import time
from pathlib import Path
from statistics import mean

import click

from goengine import Engine, Game
from goengine.arena.bench import positions


def pachi_rate(program: Path, game: Game, simulations: int) -> int:
    moves = [f"play {move.colour.letter} {move.vertex}" for move in game.moves]
    lines = [f"boardsize {game.width}", "clear_board", f"komi {game.komi}", *moves, f"genmove {game.to_move.letter}"]
    command = [program, "-t", f"={simulations}", "threads=1"]
    done = subprocess.run(command, input="\n".join(lines) + "\n", capture_output=True, text=True, cwd=program.parent)
    if not (found := re.search(r"\((\d+) games/s", done.stderr)):
        raise click.ClickException(f"Pachi gave no speed: {done.stderr[-200:]}")
    return int(found[1])


@click.command(help=__doc__)
@click.option("--pachi", default="pachi", help="The program, in the folder that holds its patterns.")
@click.option("--seconds", default=1.0)
def main(pachi: str, seconds: float) -> None:
    if not (program := shutil.which(pachi)):
        raise click.ClickException(f"{pachi} is not on PATH")
    engine = Engine(preset="rave", threads=1)
    for size in (9, 19):
        ours = []
        theirs = []
        for game in positions(size):
            engine.analyze(game, visits=10)
            engine.clear()
            began = time.perf_counter()
            visits = engine.analyze(game, seconds=seconds).visits
            ours.append(visits / (time.perf_counter() - began))
            theirs.append(pachi_rate(Path(program).resolve(), game, visits))
        ratio = mean(ours) / mean(theirs)
        click.echo(f"{size}x{size}: {mean(ours):,.0f} a second, {ratio:.2f} times Pachi's {mean(theirs):,.0f}")


if __name__ == "__main__":
    main()
