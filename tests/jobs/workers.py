"""Workers for the executor's tests, in a module that a spawned process can import."""

import os
import time

from goengine.errors import GoError


class Counter:
    """Returns each job with its process id and how many jobs it has done, and leaves a file when it is closed."""

    def __init__(self, folder):
        self.folder, self.done = folder, 0

    def __call__(self, job):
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


def use(parcel):
    """Return the process id, and how often its copy of a parcel has been used."""
    parcel.content.append(None)
    return os.getpid(), len(parcel.content)
