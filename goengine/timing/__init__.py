"""Clocks, and how long to think."""
