"""The matrix products and convolutions on the CPU, which the operations are built from."""
