import multiprocessing
import os
import pickle
import time
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from functools import partial
from itertools import count
from multiprocessing.context import SpawnProcess

import pytest

from goengine.errors import GoError
from goengine.jobs import processes
from goengine.jobs.executor import open_executor
from goengine.jobs.shared import call_pickled, share
from tests.arena.support import wait_until
from tests.jobs.workers import Counter, counting, stall, use, use_when_there


@pytest.mark.parametrize("workers", [1, 2])
def test_it_is_a_standard_executor(workers):
    with open_executor(workers) as executor:
        failed = executor.submit(int, "ten")
        last = executor.submit(int, "10", base=2)

    assert isinstance(executor, Executor)
    assert isinstance(failed.exception(), ValueError)
    assert last.result() == 2


@pytest.mark.parametrize("workers", [1, 3])
def test_every_job_is_done_once_by_workers_that_keep_what_is_shared(tmp_path, workers):
    with closing(Counter(tmp_path)) as counter, closing(open_executor(workers)) as executor:
        results = list(executor.run(counting(counter, range(10))))

    done = {pid: total for _, pid, total in sorted(results)}
    assert sorted(job for job, _, _ in results) == list(range(10))
    assert sum(done.values()) == 10
    assert (os.getpid() in done) == (workers == 1)
    assert {int(path.name) for path in tmp_path.iterdir()} == {*done, os.getpid()}


def test_jobs_are_taken_only_as_workers_come_free(tmp_path):
    jobs = count()
    with closing(open_executor(2)) as executor:
        next(executor.run(counting(Counter(tmp_path), jobs)))

    assert next(jobs) == 2


def test_running_ahead_never_waits_and_keeps_so_many_jobs_in_hand(tmp_path):
    numbers = count()
    jobs = (partial(use_when_there, [number], tmp_path / "go") for number in numbers)
    with closing(open_executor(2)) as executor:
        results = executor.run_ahead(jobs, 3)
        early = [next(results) for _ in range(5)]
        (tmp_path / "go").touch()
        _, uses = next(filter(None, results))

    assert early == [None] * 5
    assert (uses, next(numbers)) == (2, 6)


def test_an_error_reaches_the_caller_and_the_other_jobs_are_abandoned(tmp_path):
    with pytest.raises(GoError, match="bad job"), closing(open_executor(2)) as executor:
        list(executor.run(counting(Counter(tmp_path), ["endless", "fail"])))

    assert multiprocessing.active_children() == []


def test_a_job_that_ignores_the_interruption_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "_CLOSING_SECONDS", 0.1)
    with closing(open_executor(2)) as executor:
        executor.submit(stall, tmp_path / "begun")
        wait_until((tmp_path / "begun").exists)

    assert multiprocessing.active_children() == []


def test_a_dead_worker_is_an_error_and_not_a_hang(tmp_path):
    with pytest.raises(GoError, match="status 7"):
        list(open_executor(2).run(counting(Counter(tmp_path), ["endless", "die"])))

    assert multiprocessing.active_children() == []


def test_the_death_of_a_worker_that_was_slow_to_start_is_noticed(monkeypatch, tmp_path):
    start = SpawnProcess.start
    with closing(open_executor(2)) as executor:
        executor.submit(stall, tmp_path / "begun")
        wait_until((tmp_path / "begun").exists)
        monkeypatch.setattr(SpawnProcess, "start", lambda process: time.sleep(0.2) or start(process))

        assert isinstance(executor.submit(os._exit, 7).exception(timeout=60), BrokenExecutor)


def test_shared_values_last_from_run_to_run():
    job = partial(use, share([]))
    with closing(open_executor(2)) as executor:
        results = [each for _ in range(3) for each in executor.run([job] * 4)]

    assert sum(dict(sorted(results)).values()) == 12


def test_a_workers_copy_moves_as_it_was_at_first_and_is_closed_when_dropped(tmp_path):
    copy = pickle.loads(pickle.dumps(share(Counter(tmp_path))))
    copy.value.count(1)

    moved = pickle.loads(pickle.dumps(copy))
    del copy

    wait_until((tmp_path / str(os.getpid())).exists)
    assert moved.value.done == 0


def test_a_worker_of_another_version_refuses_the_job():
    with pytest.raises(GoError, match=r"and this is 0\.1$"):
        call_pickled("0.1", b"", {})
