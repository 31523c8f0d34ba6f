"""Parallel work on `concurrent.futures` executors: in this process, in child processes, or on a Dask cluster."""
