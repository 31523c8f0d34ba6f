"""On a real Dask scheduler and worker processes, which listen on loopback and work in a folder of their own."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from goengine import Engine, Game
from goengine.cli.main import main
from goengine.errors import GoError
from goengine.jobs.executor import open_cluster
from goengine.jobs.shared import share
from goengine.network.archive import save_network
from goengine.network.design import Design, new_network
from tests.arena.support import fake, is_running, logs, posix_only, wait_until
from tests.jobs.workers import Counter, counting, use, use_when_there
from tests.support import GOENGINE, ROOT

distributed = pytest.importorskip("distributed", reason="the extra `cluster` is not installed")
psutil = pytest.importorskip("psutil")


class Dask:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.workers = []
        self.scheduler = self._start("scheduler", "--port=0")
        wait_until(lambda: (folder / "scheduler.json").exists() and (folder / "scheduler.json").read_text()[-1:] == "}")
        self.address = json.loads((folder / "scheduler.json").read_text())["address"]

    def _start(self, *words):
        local = (
            "--host=127.0.0.1",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
            "--scheduler-file=scheduler.json",
        )
        environment = os.environ | {"PYTHONPATH": str(ROOT), "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        command = [sys.executable, "-m", "dask", *words, *local]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def keep_workers(self, count):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        self.workers += [self._start("worker", "--nthreads=1", "--no-nanny") for _ in range(count - len(self.workers))]
        with closing(open_cluster(self.address)) as cluster:
            wait_until(lambda: len(cluster.slots) == count)

    def addresses(self):
        """Return the workers' addresses, by process id."""
        with distributed.Client(self.address, set_as_default=False) as client:
            return {pid: address for address, pid in client.run(os.getpid, on_error="ignore").items()}

    def retire(self, worker):
        address = self.addresses()[worker.pid]
        with distributed.Client(self.address, set_as_default=False) as client:
            assert list(client.retire_workers([address], callback_timeout=60)) == [address]

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with closing(Dask(tmp_path_factory.mktemp("dask"))) as dask:
        yield dask


@pytest.fixture
def dask(started, tmp_path, monkeypatch):
    started.keep_workers(2)
    monkeypatch.chdir(tmp_path)
    save_network(new_network(Design(1, 16), name="only-here"), Path("net.npz"))
    return started


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_each_worker_gets_a_shared_value_once(dask):
    uses = share([])
    with closing(open_cluster(dask.address)) as cluster:
        results = [each for _ in range(3) for each in cluster.run([partial(use, uses)] * 4)]

    counts = dict(sorted(results))
    assert (set(counts), sum(counts.values())) == ({worker.pid for worker in dask.workers}, 12)


def test_an_error_reaches_the_caller_and_the_workers_are_closed(dask, tmp_path):
    with closing(open_cluster(dask.address)) as cluster, pytest.raises(GoError, match="bad job"):
        list(cluster.run(counting(Counter(tmp_path), [1, 2, "fail"])))

    wait_until(lambda: all((tmp_path / str(worker.pid)).exists() for worker in dask.workers))


@posix_only
@pytest.mark.parametrize("fate", ["killed", "retired"])
def test_no_game_is_lost_or_counted_twice_when_a_worker_goes(dask, tmp_path, fate):
    (tmp_path / "logs").mkdir()
    gate = tmp_path / "gate"
    results = tmp_path / "results"
    gate.touch()
    waiter = fake(log=tmp_path / "logs", wait=gate)
    words = "match", waiter, fake(), "--size=5", "--games=12", f"--cluster={dask.address}", f"--results={results}"
    with subprocess.Popen([*GOENGINE, *words, "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as match:
        try:
            # Each worker has finished one game, and is in the middle of its second.
            wait_until(lambda: [log.count("clear_board") for log in logs(tmp_path / "logs").values()] == [2, 2])
            if fate == "killed":
                dask.workers[0].kill()
            else:
                dask.retire(dask.workers[0])
            wait_until(lambda: len(dask.addresses()) == 1)
            gate.unlink()
            output, progress = match.communicate(timeout=120)
            dask.workers[0].wait(120)
        finally:
            match.kill()

    summary = json.loads(output)
    assert (summary["games"], summary["complete"], summary["forfeits"]) == (12, True, {"a": 0, "b": 0})
    assert sorted(int(line.split()[1][:-1]) for line in progress.splitlines()) == list(range(1, 13))
    assert sum(log.count("clear_board") for log in logs(tmp_path / "logs").values()) == 13
    wait_until(lambda: not any(map(is_running, logs(tmp_path / "logs"))))


def test_jobs_and_shared_values_outlive_every_worker(dask, tmp_path):
    uses = share([])
    with open_cluster(dask.address) as cluster:
        list(cluster.run([partial(use, uses)] * 2))
        answer = cluster.submit(use_when_there, uses, tmp_path / "go")
        for worker in dask.workers:
            worker.kill()
            worker.wait()
        wait_until(lambda: not cluster.slots)
        (tmp_path / "go").touch()
        dask.keep_workers(2)
        fresh = sorted((worker.pid, 1) for worker in dask.workers)

        assert answer.result(120) in fresh
        wait_until(lambda: cluster.workers == 2)
        assert sorted(cluster.run([partial(use, uses)] * 2)) == fresh
        last = cluster.submit(int, "10", base=2)

    assert last.result(0) == 2


def test_a_tournament_sends_its_networks_to_the_workers(dask):
    (result,) = run(
        "tournament", "net.npz", "uct", "--size=4", "--visits=5", "--games=2", "--json", "--cluster", dask.address
    )

    assert [(player["games"], player["forfeits"]) for player in result["players"]] == [(2, 0), (2, 0)]


def test_a_batch_of_reviews_comes_back_in_order(dask):
    long = "".join(f";{'BW'[turn % 2]}[]" for turn in range(600))
    Path("games.sgf").write_text(f"(;SZ[5]{long})(;SZ[5];B[cc];W[bb])(;SZ[5];B[cc];W[bb];B[bc])")

    games = run("analyze", "games.sgf", "--json", "--visits=2", "--network=net.npz", "--cluster", dask.address)

    assert [(len(game["moves"]), game["evaluator"]) for game in games] == [(n, "only-here") for n in (600, 2, 3)]


def test_self_play_runs_on_the_workers(dask):
    pytest.importorskip("torch")
    small = "--size=4", "--blocks=1", "--channels=16", "--visits=8", "--gate-games=2", "--minutes=1e-6"

    result = CliRunner().invoke(main, ["train", "zero", "--run=run", *small, "--cluster", dask.address])

    assert result.exit_code == 0, result.output
    assert json.loads(Path("run/metrics.jsonl").read_text().splitlines()[-1])["steps"] > 0


@posix_only
def test_an_ensemble_adds_the_workers_trees_and_moves_without_those_that_are_silent(dask):
    engine = Engine("net.npz", ensemble=3, cluster=dask.address, threads=1, seed=0)
    game = Game(7)
    alone = Engine("net.npz", ensemble=3, threads=1, seed=0)

    assert engine.analyze(game, visits=300).visits == alone.analyze(game, visits=300).visits == 300

    game.play("b", "D4")
    dask.workers[0].send_signal(signal.SIGSTOP)
    try:
        assert engine.choose_move(game, visits=3000, deadline=time.monotonic() + 2).analysis.visits <= 2000
        dask.workers[0].kill()
        dask.workers[0].wait()
        game.play("w", "C3")
        assert engine.analyze(game, visits=300).visits >= 100
    finally:
        dask.workers[0].kill()


def test_a_local_cluster_listens_on_loopback_only():
    with closing(open_cluster("local", 2)) as cluster:
        pids = {pid for pid, _ in cluster.run([partial(use, share([]))] * 4)}
        sockets = [each for pid in {*pids, os.getpid()} for each in psutil.Process(pid).net_connections()]

    assert len(pids) == 2
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_an_engine_on_a_local_cluster_plays_and_ends_quietly():
    command = [*GOENGINE, "gtp", "--preset=uct", "--ensemble=2", "--cluster=local", "--visits=20"]

    # This also waits for the workers, which hold the same stderr.
    result = subprocess.run(command, input=b"boardsize 5\ngenmove b\nquit\n", capture_output=True, timeout=300)

    assert (result.stdout.count(b"="), result.stderr, result.returncode) == (3, b"GTP ready\n", 0)


@posix_only
def test_ctrl_c_on_a_local_cluster_stops_everything_without_a_traceback(tmp_path):
    hanger = fake(black="hang", white="hang", log=tmp_path)
    command = [*GOENGINE, "match", hanger, hanger, "--cluster=local", "--parallel=1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as match:
        try:
            wait_until(lambda: any("genmove B" in log for log in logs(tmp_path).values()))
            os.killpg(match.pid, signal.SIGINT)
            _, errors = match.communicate(timeout=120)
        finally:
            match.kill()

    assert (match.returncode, errors) == (130, b"Interrupted.\n")
    wait_until(lambda: not any(map(is_running, logs(tmp_path))))


def test_a_scheduler_that_has_no_worker_goes_away_or_is_not_there_gets_one_line(tmp_path, monkeypatch):
    with closing(Dask(tmp_path)) as dask, closing(open_cluster(dask.address)) as cluster:
        with monkeypatch.context() as patch, pytest.raises(GoError, match="has had no worker"):
            patch.setattr("goengine.jobs.cluster.WAIT_SECONDS", 0)
            list(cluster.run([partial(os.getpid)]))
        dask.scheduler.kill()
        with pytest.raises(GoError, match="was lost"):
            list(cluster.run([partial(os.getpid)]))

    monkeypatch.setattr("goengine.jobs.cluster.CONNECT_SECONDS", 0.5)
    for address in (dask.address, "nonsense://127.0.0.1:1"):
        with pytest.raises(GoError, match=r"^cannot use the cluster [^\n]*$"):
            open_cluster(address)
