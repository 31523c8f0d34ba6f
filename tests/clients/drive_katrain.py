"""Review a game and play moves with KaTrain's own classes, and print what they hold as JSON.

Arguments: the executable, a network, a human-style one and an SGF file. Other settings are as KaTrain ships them.
"""

import json
import sys
import time

from katrain.core.ai import generate_ai_move
from katrain.core.base_katrain import KaTrainBase
from katrain.core.constants import (
    AI_DEFAULT,
    AI_HUMAN,
    AI_RANK,
    AI_SIMPLE_OWNERSHIP,
    OUTPUT_ERROR,
    OUTPUT_KATAGO_STDERR,
)
from katrain.core.engine import KataGoEngine
from katrain.core.game import Game, KaTrainSGF

log = {OUTPUT_ERROR: [], OUTPUT_KATAGO_STDERR: []}


class Headless(KaTrainBase):
    def log(self, message, level=None):
        if "length 82 != 362" in str(message):  # Its human-like bot says this of every board but 19x19.
            return
        log.get(level, []).append(str(message))


def wait_for(condition):
    while not condition():
        assert engine.check_alive() and not log[OUTPUT_ERROR], log
        time.sleep(0.02)


executable, network, human, record = sys.argv[1:]
katrain = Headless(force_package_config=True)
choices = {"katago": executable, "model": network, "max_visits": 20, "fast_visits": 5, "allow_recovery": False}
choices["humanlike_model"] = human
engine = KataGoEngine(katrain, katrain.config("engine") | choices)
process = engine.katago_process
try:
    game = katrain.game = Game(katrain, engine, KaTrainSGF.parse_file(record), analyze_fast=True)
    nodes = game.root.nodes_in_tree
    wait_for(lambda: all(node.analysis_complete for node in nodes))
    review = [
        {"score": node.score, "lost": node.points_lost, "sizes": [len(node.ownership), len(node.policy)]}
        for node in nodes
    ]

    game.set_current_node(nodes[-1])
    nodes[-1].analyze(engine, ponder=True, time_limit=False, priority=100)
    wait_for(lambda: nodes[-1].root_visits > 30)
    has_network = any("ready, with the network" in line for line in log[OUTPUT_KATAGO_STDERR])
    moves = []
    for mode in [AI_DEFAULT, AI_RANK, AI_HUMAN, *[AI_SIMPLE_OWNERSHIP] * has_network]:
        move, node = generate_ai_move(game, mode, katrain.config(f"ai/{mode}"))
        wait_for(lambda node=node: node.analysis_complete)
        moves.append(move.player)
    engine.stop_pondering()
    wait_for(engine.is_idle)
finally:
    engine.shutdown(finish=False)
outcome = {"status": process.wait(), "errors": log[OUTPUT_ERROR], "stderr": log[OUTPUT_KATAGO_STDERR]}
print(json.dumps({"review": review, "moves": moves, **outcome}))
