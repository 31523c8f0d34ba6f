"""Where a network can run, and in what arithmetic. Only "cpu" uses our own kernels and needs no torch."""

DEVICES = ("cpu", "cuda", "mps", "torch-cpu")
PRECISIONS = ("auto", "float32", "bfloat16", "int16", "int8")
