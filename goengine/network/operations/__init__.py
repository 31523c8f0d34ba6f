"""The operations that a layer can be, one to a file. Every module here is found by `operation.operations`."""
