"""Whether a long kata-analyze keeps to its memory and keeps reporting, and how soon an interrupt is answered.

python benchmarks/long_analysis.py [--minutes 20] [--memory 32]

It needs Linux, for the process's memory. The analysis is interrupted and resumed once a minute.
"""

import re
import subprocess
import sys
import time
from pathlib import Path

import click


@click.command(help=__doc__)
@click.option("--minutes", default=20)
@click.option("--memory", default=32, help="In MB.")
def main(minutes: int, memory: int) -> None:
    command = [sys.executable, "-m", "goengine", "gtp", "--threads", "1", "--memory", str(memory)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as engine:

        def resident() -> float:
            return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{engine.pid}/status").read_text())[1]) / 1024

        def read_until(start: str) -> str:
            return next(line for line in engine.stdout if line.startswith(start))

        engine.stdin.write("kata-set-param maxVisits 2\nreg_genmove b\n1 name\n")
        read_until("=1")
        start = resident()
        grown = 0.0
        gaps = []
        waits = []
        for minute in range(1, minutes + 1):
            engine.stdin.write("kata-analyze b 50 rootInfo true ownership true\n")
            began = last = time.monotonic()
            while last < began + 60:
                report = read_until("info ")
                gaps.append(time.monotonic() - last)
                grown = max(grown, resident() - start)
                last = time.monotonic()
            engine.stdin.write("1 name\n")
            read_until("=1")
            waits.append(time.monotonic() - last)
            visits = int(report.split("rootInfo visits ")[1].split()[0])
            click.echo(f"{minute} min: {visits:,} visits, {resident():.0f} MB, interrupted in {waits[-1]:.3f} s")
    click.echo(
        f"grew by at most {grown:.0f} MB from {start:.0f} MB; {len(gaps)} reports, at most {max(gaps):.2f} s apart"
    )
    click.echo(f"slowest interrupt: {max(waits):.3f} s")


if __name__ == "__main__":
    main()
