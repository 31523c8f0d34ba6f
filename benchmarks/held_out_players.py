"""Set some KGS players aside from the ranked games, so that the rank estimate is tested on people it has never seen.

    python -m benchmarks.held_out_players RANKED NAMED FOLDER

RANKED has no names, so they come from NAMED, a folder with the same games as the Go Teaching Ladder keeps them. FOLDER
gets players.sgfs, with five games for each chosen player, and rest.sgfs, with every game that none of them played in.
"""

import re
import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from goengine.board.points import Colour
from goengine.records.corpus import read_corpus
from goengine.training.ranked_games import SERVERS, RankedGame, read_ranked

GAMES = 5
MOST_SPREAD = 2  # ranks, among a player's five games
PLAYERS_PER_BAND = 12
NO_NAMES = {b"", b"black", b"white", b"unknown"}


def opening(text: bytes) -> tuple[bytes, ...]:
    return tuple(re.findall(rb";\s*[BW]\[([a-s]{2})\]", text)[:24])


def games_by_player(games: list[RankedGame], named: Path) -> dict[bytes, list[tuple[RankedGame, Colour]]]:
    by_opening = defaultdict(list)
    for game in games:
        by_opening[opening(game.text)].append(game)
    players = defaultdict(dict)
    for text in read_corpus(named):
        for letter, name in re.findall(rb"\bP([BW])\[([^]]*)\]", text)[:2]:
            for game in by_opening[opening(text)]:
                players[name.lower()][game.text] = game, Colour.parse(letter.decode())
    return {name: list(played.values()) for name, played in players.items() if name not in NO_NAMES}


def steady_games(played: list[tuple[RankedGame, Colour]]) -> list[tuple[RankedGame, Colour]]:
    """Return a player's weakest five games on KGS that are at about one rank, or none."""
    ranked = [(game, colour) for game, colour in played if game.server == SERVERS[0] and colour in game.ranks]
    ranked.sort(key=lambda each: each[0].ranks[each[1]])
    ranks = [game.ranks[colour] for game, colour in ranked]
    starts = (
        start for start in range(len(ranks) - GAMES + 1) if ranks[start + GAMES - 1] - ranks[start] <= MOST_SPREAD
    )
    return next((ranked[start : start + GAMES] for start in starts), [])


def main() -> None:
    ranked, named, folder = map(Path, sys.argv[1:])
    games = read_ranked([ranked])
    players = games_by_player(games, named)
    bands = Counter()
    chosen = []
    left_out = set()
    for name in sorted(players, key=zlib.crc32):
        if five := steady_games(players[name]):
            game, colour = five[GAMES // 2]
            band = game.ranks[colour] // 5
            if bands[band] < PLAYERS_PER_BAND:
                bands[band] += 1
                label = b"player %d" % bands.total()
                chosen += [g.text.replace(b"(;", b"(;P%s[%s]" % (c.letter.encode(), label), 1) for g, c in five]
                left_out |= {game.text for game, _ in players[name]}
    (folder / "players.sgfs").write_bytes(b"".join(chosen))
    (folder / "rest.sgfs").write_bytes(b"".join(game.text for game in games if game.text not in left_out))
    print(f"{bands.total()} players, by band {[bands[band] for band in sorted(bands)]}; {len(left_out)} games left out")


if __name__ == "__main__":
    main()
