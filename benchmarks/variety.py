"""How often the engine repeats an opening against an opponent who always answers alike.

    python benchmarks/variety.py [--size 9] [--visits 400] [--games 40] [--moves 4] 0 0.04

For each value of the setting `variety` it plays `--moves` moves as Black. White plays the network's first choice, and
lines that differ only by a symmetry of the board count as one.
"""

import argparse
from collections import Counter
from itertools import product

from goengine import Engine, Game
from goengine.board.points import coordinates, vertex_at


def upright(line: list[str], size: int) -> list[str]:
    """Return the first of a line's eight reflections."""
    images = []
    for flip_x, flip_y, swap in product((False, True), repeat=3):
        places = [(size - 1 - x if flip_x else x, size - 1 - y if flip_y else y) for x, y in map(coordinates, line)]
        images.append([vertex_at(*(place[::-1] if swap else place)) for place in places])
    return min(images)


def opening(engine: Engine, size: int, moves: int) -> tuple[str, ...]:
    line: list[str] = []
    for turn in range(2 * moves - 1):
        game = Game(size, 7, "chinese")
        for vertex in line:
            game.play(game.to_move, vertex)
        if turn % 2:
            policy = engine.evaluate(game).policy
            vertex = max(policy, key=policy.__getitem__)
        else:
            vertex = engine.choose_move(game).vertex
        line = upright([*line, vertex], size)
    return tuple(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("varieties", type=float, nargs="+")
    for name, default in {"size": 9, "visits": 400, "games": 40, "moves": 4}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()

    for variety in options.varieties:
        engines = (
            Engine(threads=1, visits=options.visits, seed=seed, settings={"variety": variety})
            for seed in range(options.games)
        )
        lines = Counter(opening(engine, options.size, options.moves) for engine in engines)
        repeats = sum(count * (count - 1) for count in lines.values()) / (options.games * (options.games - 1))
        print(f"variety {variety}: {len(lines)} lines in {options.games} games; two games are alike {repeats:.0%}")


if __name__ == "__main__":
    main()
