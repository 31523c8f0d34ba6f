"""A player: it chooses a move, passes, resigns and judges dead stones."""
