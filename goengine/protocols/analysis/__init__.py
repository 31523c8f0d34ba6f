"""KataGo's JSON analysis protocol.

In `server`, one thread turns each line into a `query` and adds its turns to the `schedule`, from which the `worker`
takes them. Only the worker may import numpy or numba, so actions and refusals never wait for the compiler.
"""
