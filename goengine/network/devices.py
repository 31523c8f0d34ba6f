"""Where a network can run. Only "cpu" uses our own kernels and needs no torch."""

DEVICES = ("cpu", "cuda", "mps", "torch-cpu")
