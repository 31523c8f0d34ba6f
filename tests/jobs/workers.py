"""Jobs for the executors' tests, in a module that another process can import."""

import os
import threading
import time
from contextlib import suppress
from functools import partial

from goengine.errors import GoError
from goengine.jobs.shared import share


class Counter:
    """Returns each job with its process id and how many jobs it has done, and leaves a file when it is closed."""

    def __init__(self, folder):
        self.folder = folder
        self.done = 0

    def count(self, job):
        self.lock = threading.Lock()  # Like a running engine, this cannot be pickled.
        if job == "fail":
            raise GoError("bad job")
        if job == "die":
            os._exit(7)
        while job == "endless":
            time.sleep(0.01)
        self.done += 1
        return job, os.getpid(), self.done

    def close(self):
        (self.folder / str(os.getpid())).touch()


def counting(counter, jobs):
    """Return jobs that share a counter."""
    count = partial(Counter.count, share(counter))
    return (partial(count, job) for job in jobs)


def use(uses):
    """Return the process id, and how often its copy of a list has been used."""
    uses.append(None)
    return os.getpid(), len(uses)


def stall(begun):
    while True:
        with suppress(KeyboardInterrupt):
            begun.touch()
            time.sleep(600)


def use_when_there(uses, path):
    while not path.exists():
        time.sleep(0.01)
    return use(uses)
