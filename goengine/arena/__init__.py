"""Matches between engines, and their ratings."""
