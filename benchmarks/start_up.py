"""How soon a new engine answers the handshake and its first genmove, cold and warm, and its memory.

python benchmarks/start_up.py [options of goengine gtp]

It needs Linux, for the memory, which is the peak after ten seconds of search. The first move is two visits.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(cache: str) -> str:
    command = [sys.executable, "-m", "goengine", "gtp", *sys.argv[1:]]
    environment = os.environ | {"GOENGINE_CACHE_DIR": cache}
    began = time.monotonic()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as engine:

        def answered(line: str) -> float:
            print(line, file=engine.stdin, flush=True)
            if not (reply := "".join(iter(lambda: engine.stdout.readline().strip(), ""))).startswith("="):
                sys.exit(f"{line}: {reply}")
            return time.monotonic() - began

        handshake = max(map(answered, ("protocol_version", "name", "version", "list_commands", "boardsize 19")))
        move = max(map(answered, ("kata-set-param maxVisits 2", "genmove b")))
        for line in ("kata-set-param maxVisits 1000000", "kata-set-param maxTime 10", "genmove w"):
            answered(line)
        peak = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{engine.pid}/status").read_text())[1]) / 1024
    return f"handshake {handshake:.2f} s, first move {move:.1f} s, at most {peak:.0f} MB resident"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print("cold:", measure(folder))
        print("warm:", measure(folder))
