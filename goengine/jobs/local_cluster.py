"""The scheduler and workers that `--cluster local` starts."""

import logging
import signal
import sys
from multiprocessing import resource_tracker

import dask
from distributed import LocalCluster

from goengine.jobs.processes import ctrl_c_ignored

_LOOPBACK = "127.0.0.1"
# The profiler samples every thread a hundred times a second, which a busy core feels.
_LOCAL_CONFIG = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "500ms"}


def ignore_ctrl_c() -> None:
    """The terminal signals our workers too, but it is for us to stop them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _start_quiet_tracker() -> None:
    """A GTP engine ends abruptly. Python's tracker then frees Dask's semaphores, and need not warn of it."""
    if sys.platform != "win32":
        sys.warnoptions.append("ignore:resource_tracker")
        resource_tracker.ensure_running()
        sys.warnoptions.pop()


def start_here(places: int) -> LocalCluster:
    """Dask also serves HTTP, on every interface unless it is told otherwise."""
    _start_quiet_tracker()
    with dask.config.set(_LOCAL_CONFIG), ctrl_c_ignored():
        return LocalCluster(
            n_workers=places,
            threads_per_worker=1,
            host=_LOOPBACK,
            memory_limit=0,
            silence_logs=logging.CRITICAL,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            worker_dashboard_address=None,
        )
