import gc
import multiprocessing
from contextlib import closing
from functools import partial
from itertools import count

import pytest

from goengine.errors import GoError
from goengine.jobs.executor import open_executor
from goengine.jobs.parcels import Courier, Depot, Forgotten, Parcel
from goengine.jobs.worker import Caller
from tests.jobs.workers import Counter, use


@pytest.mark.parametrize("places", [1, 3])
def test_every_job_is_done_once_by_workers_that_last(tmp_path, places):
    with closing(open_executor(places)) as executor:
        results = list(executor.run(Counter(tmp_path), range(10)))

    done = {pid: total for _, pid, total in results}
    assert sorted(job for job, _, _ in results) == list(range(10))
    assert (len(done), sum(done.values())) == (places, 10)
    assert {int(path.name) for path in tmp_path.iterdir()} == set(done)


def test_jobs_are_taken_only_as_places_come_free(tmp_path):
    jobs = count()
    with closing(open_executor(2).run(Counter(tmp_path), jobs)) as results:
        next(results)

    assert next(jobs) == 2


def test_an_error_reaches_the_caller_and_the_other_jobs_are_abandoned(tmp_path):
    with pytest.raises(GoError, match="bad job"):
        list(open_executor(2).run(Counter(tmp_path), ["endless", "fail"]))

    assert multiprocessing.active_children() == []


def test_a_dead_worker_is_an_error_and_not_a_hang(tmp_path):
    with pytest.raises(GoError, match="status 7"):
        list(open_executor(2).run(Counter(tmp_path), ["die"]))


def test_places_and_their_parcels_last_from_run_to_run():
    parcel = Parcel([])
    with closing(open_executor(2)) as executor:
        results = [each for _ in range(3) for each in executor.run(Caller(), [partial(use, parcel)] * 4)]

    uses = dict(results)
    assert (len(uses), sum(uses.values())) == (2, 12)


def test_a_parcel_travels_once_and_is_dropped_when_the_sender_drops_it():
    courier, depot, inner = Courier(), Depot(), Parcel(b"weights" * 1000)
    outer = Parcel({"network": inner})

    first, second = courier.pack([outer, 1]), courier.pack([inner, outer])

    assert (list(first.parcels), second.parcels) == ([inner.key, outer.key], {})
    assert len(first.message) + len(second.message) < 500
    assert depot.unpack(first)[0].content["network"] is depot.unpack(second)[0]
    del outer
    gc.collect()
    assert depot.unpack(courier.pack(inner)).content == inner.content
    with pytest.raises(Forgotten):
        depot.unpack(second)
