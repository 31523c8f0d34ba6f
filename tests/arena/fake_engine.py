"""A GTP engine that follows a script. It imports nothing of goengine, so it starts at once."""

import argparse
import os
import sys
import time
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--black", default="", help="replies to genmove in each game as Black; then it passes")
parser.add_argument("--white", default="")
parser.add_argument("--reply", nargs=2, action="append", default=[], help="the start of a command, and its reply")
parser.add_argument("--log", help="a folder for a file of the commands received, named after the process")
parser.add_argument("--stall", help="a file; while it exists, hang on every move after the first game")
parser.add_argument("--wait", help="a file; after the first game, move only once it is gone")
parser.add_argument("--noisy", action="store_true")
options = parser.parse_args()
replies = dict(options.reply) | {"list_commands": "play\ngenmove\ntime_left\nkata-set-rules", "name": "Fake"}
scripts = {}
games = 0


def answer(text):
    if text == "crash":
        sys.exit("out of cheese")
    if text == "hang":
        time.sleep(600)
    while text == "flood":
        print("= " + "x" * 10000, end="")
    print({"garbage": "\x1b[2Jhello", "refuse": "? no"}.get(text, f"= {text}"), end="\r\n\r\n", flush=True)


for line in sys.stdin:
    words = line.split()
    if options.log:
        with Path(options.log, str(os.getpid())).open("a") as log:
            log.write(line)
    if options.noisy:
        sys.stderr.write("chatter " * 50_000)
    if words[0] == "clear_board":
        scripts = {"B": options.black.split(), "W": options.white.split()}
        games = games + 1
    if scripted := [reply for start, reply in replies.items() if line.startswith(start)]:
        answer(scripted[0])
    elif words[0] == "genmove":
        while options.wait and games > 1 and os.path.exists(options.wait):
            time.sleep(0.01)
        stalled = options.stall and games > 1 and os.path.exists(options.stall)
        answer("hang" if stalled else (scripts[words[1]] or ["pass"]).pop(0))
    elif words[0] == "kata-analyze":
        print("=\ninfo 1\ninfo 2\ninfo 3", flush=True)
        sys.stdin.readline()
        print("info 4\n\n= 2\n", flush=True)
    else:
        answer("refuse" if words[0].startswith("final_") else "")
    if words[0] == "quit":
        break
