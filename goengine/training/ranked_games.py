"""Games between people of known rank, and the samples that the rank policy learns from."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from goengine.archives import Arrays
from goengine.board.game import Game
from goengine.board.points import PASS, SYMMETRIES, Colour
from goengine.board.position import LEGAL, Position, advance, legality_of
from goengine.board.ranks import parse_rank
from goengine.board.rules import Ko
from goengine.errors import GoError
from goengine.network.move_features import FEATURE_LIMIT, FeatureReader, MoveFeatures
from goengine.network.rank_policy import RANKS
from goengine.records.corpus import read_corpus, stated_sizes
from goengine.records.reading import parse_records

SERVERS = ("kgs", "fox", "igs", "other")  # by the start of a record's PC. The scale is that of the first.
BYTE_SCALE = 127 / FEATURE_LIMIT  # Features are stored as bytes.
CANDIDATES = 32  # moves in a sample

_LEAST_RATE = 0.12
_PLAYER_RANK = re.compile(rb"\b([BW])R\[([^]]*)\]")
_PLACE = re.compile(rb"\bPC\[(?:the )?(\w*)", re.IGNORECASE)
_MOVE = re.compile(rb";\s*B\[")


class Split(Enum):
    TRAINING = "training"
    CALIBRATION = "calibration"  # for fitting what is not learned by gradient
    TEST = "test"  # for reported figures only


class RankedMove(NamedTuple):
    number: int
    colour: Colour
    position: Position
    point: int


class RankedGame(NamedTuple):
    text: bytes
    size: int
    server: str
    ranks: dict[Colour, int]  # of the players who have one of RANKS

    @property
    def split(self) -> Split:
        """A tenth of all games are for tests and a tenth for calibration, by their checksum."""
        return {0: Split.TEST, 5: Split.CALIBRATION}.get(zlib.crc32(self.text.strip()) % 10, Split.TRAINING)

    def states(self) -> Iterator[Game]:
        """Yield the game before each move and after the last. Stop at any damage."""
        with suppress(GoError):
            yield from parse_records(self.text)[0].replay()

    def turns(self) -> Iterator[RankedMove]:
        """Yield each move but a pass, with the position before it, which then changes. Stop at any damage."""
        with suppress(GoError):
            record = parse_records(self.text)[0]
            game = record.game(before_move=1)
            position = game.position()  # The kernels replay far faster than a Game.
            for number, (colour, vertex) in enumerate(record.moves, 1):
                point = game.point(vertex)
                if record.setups.keys() - {0} or colour != position["to_move"]:
                    return
                if point != PASS:
                    if legality_of(position, point, int(colour), int(Ko.SIMPLE), False) != LEGAL:
                        return
                    yield RankedMove(number, colour, position, point)
                advance(position, point, int(colour))


def read_ranked(sources: Sequence[Path]) -> list[RankedGame]:
    """Return the games in which at least one player has one of RANKS."""
    games = []
    for text in (text for source in sources for text in read_corpus(source)):
        ranks = {}
        for letter, name in _PLAYER_RANK.findall(text):
            with suppress(GoError):
                if (rank := parse_rank(name.decode(errors="replace"))) in RANKS:
                    ranks[Colour.parse(letter.decode())] = rank
        place = match[1].decode().lower() if (match := _PLACE.search(text)) else ""
        size, *_ = stated_sizes(text) or [19]
        if ranks:
            games.append(RankedGame(text, size, place if place in SERVERS else SERVERS[-1], ranks))
    return games


def on_scale(games: Sequence[RankedGame], split: Split) -> list[RankedGame]:
    """Return a split's games on 19x19 from the server whose ranks we follow."""
    return [game for game in games if (game.split, game.size, game.server) == (split, 19, SERVERS[0])]


def balanced(games: Sequence[RankedGame], split: Split, each: int) -> list[RankedGame]:
    """Choose from the games `on_scale`, for about `each` players of every rank that has so many."""
    players: Counter[int] = Counter()
    chosen = []
    for game in on_scale(games, split):
        if ranks := {colour: rank for colour, rank in game.ranks.items() if players[rank] < each}:
            players.update(ranks.values())
            chosen.append(game._replace(ranks=ranks))
    return chosen


def sampling_rates(games: Sequence[RankedGame], positions: int) -> list[dict[Colour, float]]:
    """Return the share of each player's moves to take, for about `positions` in all.

    Each rank gets as many as any other, in each of three groups: 19x19 on the first server, 19x19 elsewhere, and
    smaller boards, which get half as many.
    """

    def group(game: RankedGame, colour: Colour) -> tuple[int, bool, bool]:
        return game.ranks[colour], game.size == 19, game.server == SERVERS[0]

    moves: Counter[tuple[int, bool, bool]] = Counter()
    for game in games:
        for colour in game.ranks:
            moves[group(game, colour)] += max(len(_MOVE.findall(game.text)), 1)
    shares = {key: 1.0 if key[1] else 0.5 for key in moves}
    rates = {key: positions * share / sum(shares.values()) / moves[key] for key, share in shares.items()}
    return [{colour: rates[group(game, colour)] for colour in game.ranks} for game in games]


def _sample(features: MoveFeatures, played: int, random: np.random.Generator) -> Arrays:
    """Keep the move played, first, and a random draw of the others that favours the plausible.

    A softmax over those alone learns the same as one over all moves, if each logit is reduced by the logarithm of the
    move's chance of being drawn (McFadden, 1978). That is `offsets`; it is -inf for padding.
    """
    parts = np.sqrt(features.priors), (1 + features.distances) ** -2, np.ones(len(features.points))
    weights = sum(share * part / part.sum() for share, part in zip((0.6, 0.25, 0.15), parts, strict=True))
    clocks = random.exponential(size=len(features.points)) / weights
    clocks[played] = -1
    order = np.argsort(clocks)
    cutoff = clocks[order[CANDIDATES]] if len(order) > CANDIDATES else np.inf
    kept = np.resize(order, CANDIDATES)
    offsets = -np.log(-np.expm1(-cutoff * np.asarray(weights)[kept]))
    offsets[len(order) :] = -np.inf
    return {
        "local": np.rint(BYTE_SCALE * features.local[kept]).astype(np.int8),
        "shared": np.rint(BYTE_SCALE * features.shared).astype(np.int8),
        "offsets": offsets.astype(np.float32),
    }


def samples_of(
    game: RankedGame, rates: dict[Colour, float], reader: FeatureReader, random: np.random.Generator
) -> Iterator[Arrays]:
    """Yield samples at these rates. Reading a game takes time, so low rates take more from fewer games."""
    chance = min(max(rates.values()) / _LEAST_RATE, 1)
    if random.random() >= chance:
        return
    for _, colour, position, point in game.turns():
        if random.random() < rates.get(colour, 0) / chance:
            features = reader.read(position, int(random.integers(SYMMETRIES)))
            for played in np.flatnonzero(features.points == point):
                player = {"rank": np.array(game.ranks[colour]), "server": np.array(SERVERS.index(game.server))}
                yield _sample(features, int(played), random) | player
