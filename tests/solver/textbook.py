"""The textbook shapes, with their well-known results if the attacker moves first and if the defender does.

A diagram is the bottom left corner of a 13x13 board, with "/" between its rows. O defends.
"""

from goengine.board.game import Game
from goengine.board.points import Colour, vertex_at

SIDE = 13
UNSETTLED = ("dead", "alive")
DEAD = ("dead", "dead")
ALIVE = ("alive", "alive")
KO = ("ko", "alive")

EYE_SPACES = {
    "straight three": (".XXXXXXX/.XOOOOOX/.XO...OX", UNSETTLED),
    "bent three": (".XXXXX./.XOOOXX/.XO.OOX/.XO..OX", UNSETTLED),
    "square four": (".XXXXXX/.XOOOOX/.XO..OX/.XO..OX", DEAD),
    "pyramid four": ("..XXXXX./.XXOOOXX/.XOO.OOX/.XO...OX", UNSETTLED),
    "straight four": (".XXXXXXXX/.XOOOOOOX/.XO....OX", ALIVE),
    "bent four on the side": (".XXXXX../.XOOOXXX/.XO.OOOX/.XO...OX", ALIVE),
    "twisted four": (".XXXXXX./.XOOOOXX/.XO..OOX/.XOO..OX", ALIVE),
    "bulky five": (".XXXXXX./.XOOOOXX/.XO..OOX/.XO...OX", UNSETTLED),
    "crossed five": ("..XXXXX./.XXOOOXX/.XOO.OOX/.XO...OX/.XOO.OOX", UNSETTLED),
    "straight five": (".XXXXXXXXX/.XOOOOOOOX/.XO.....OX", ALIVE),
    "rabbity six": ("..XXXXX./.XXOOOXX/.XOO.OOX/.XO...OX/.XO..OOX", UNSETTLED),
    "rectangular six on the side": (".XXXXXXX/.XOOOOOX/.XO...OX/.XO...OX", ALIVE),
    "rectangular six in the corner, no outside liberty": ("XXXXX/OOOOX/...OX/...OX", UNSETTLED),
    "rectangular six in the corner, one outside liberty": ("XXXXXX/OOOOXX/...O.X/...OXX", KO),
    "rectangular six in the corner, two outside liberties": ("XXXXXX/OOOOXX/...O.X/...O.X", ALIVE),
    "an eye space of bent four in the corner": ("XXX../OOXXX/.OOOX/...OX", KO),
    "bent four in the corner": ("XXX.../OOXXXX/.OOOOX/XXX.OX", DEAD),
    "seki round three stones": (".XXXXXXXXX/.XOOOOOOOX/.XO.XXX.OX", ("seki", "seki")),
}
CORNERS = {
    "L group": (".XXXX./.OOOX./...OX./......", DEAD),
    "first L+1 group": (".XXXX../.OOOXX./...OOX./.......", UNSETTLED),
    "second L+1 group": (".XX.../.OXXX./.OOOX./...OX./......", UNSETTLED),
    "J group": (".XXX.../.OOXXX./...OOX./.......", UNSETTLED),
    "tripod group": ("..X..../..X..../..XX.../.OOXXXX/...OX../..O....", ALIVE),
    "carpenter's square": (".XXXX./.OOOX./...OX./...OX./......", KO),
}


def shape(diagram, symmetry=0, defender=Colour.WHITE):
    """Return the game of a diagram under one of the 8 symmetries, and the defender's stones."""
    stones = {"X": [], "O": [], ".": []}
    for y, row in enumerate(reversed(diagram.split("/"))):
        for x, mark in enumerate(row):
            column = SIDE - 1 - x if symmetry & 1 else x
            line = SIDE - 1 - y if symmetry & 2 else y
            stones[mark].append(vertex_at(line, column) if symmetry & 4 else vertex_at(column, line))
    game = Game(SIDE)
    game.set_up(*(stones["O" if colour == defender else "X"] for colour in Colour))
    return game, stones["O"]
