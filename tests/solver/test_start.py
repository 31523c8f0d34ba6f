import subprocess
import sys

PROGRAM = """
from goengine import Engine, Game
from goengine.solver.proof import prove

Engine(visits=5, threads=1).choose_move(Game(9))
print(len(prove.units))
"""


def test_the_first_move_does_not_need_the_solvers_kernels():
    assert subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True).stdout == "0\n"
