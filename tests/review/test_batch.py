import multiprocessing
import signal
import threading
from functools import partial

import pytest

from goengine.jobs.executor import open_executor
from goengine.records.reading import parse_records
from goengine.review import reviewer
from goengine.review.batch import review_all
from tests.arena.support import wait_until
from tests.review.support import GAME, StallingEngine


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="a thread cannot be signalled here")
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_keeps_the_games_in_progress_and_starts_no_more(tmp_path, workers):
    def interrupt():
        try:
            wait_until(lambda: len(list(tmp_path.iterdir())) == workers)
        finally:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    request = reviewer.Request(visits=10)
    reviews = [reviewer.prepare(parse_records(GAME.encode())[0], request, name) for name in "abc"]
    kept = []

    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt).start()
        for review in review_all(reviews, partial(StallingEngine, tmp_path), request, open_executor(workers)):
            kept.append((review.source, len(review.moves), review.interrupted))

    assert kept == [("a", 4, True), ("b", 4, True)][:workers]
    assert multiprocessing.active_children() == []
