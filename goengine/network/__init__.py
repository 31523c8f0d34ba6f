"""A network as a list of layers, the files it loads from, and the kernels that run it."""
