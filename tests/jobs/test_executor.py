import multiprocessing
from contextlib import closing
from itertools import count

import pytest

from goengine.errors import GoError
from goengine.jobs.executor import local_executor
from tests.jobs.workers import Counter


@pytest.mark.parametrize("places", [1, 3])
def test_every_job_is_done_once_by_workers_that_last(tmp_path, places):
    results = list(local_executor(places).run(Counter(tmp_path), range(10)))

    done = {pid: total for _, pid, total in results}
    assert sorted(job for job, _, _ in results) == list(range(10))
    assert (len(done), sum(done.values())) == (places, 10)
    assert {int(path.name) for path in tmp_path.iterdir()} == set(done)


def test_jobs_are_taken_only_as_places_come_free(tmp_path):
    jobs = count()
    with closing(local_executor(2).run(Counter(tmp_path), jobs)) as results:
        next(results)

    assert next(jobs) == 2


def test_an_error_reaches_the_caller_and_the_other_jobs_are_abandoned(tmp_path):
    with pytest.raises(GoError, match="bad job"):
        list(local_executor(2).run(Counter(tmp_path), ["endless", "fail"]))

    assert len(list(tmp_path.iterdir())) == 2
    assert multiprocessing.active_children() == []


def test_a_dead_worker_is_an_error_and_not_a_hang(tmp_path):
    with pytest.raises(GoError, match="status 7"):
        list(local_executor(2).run(Counter(tmp_path), ["die"]))
