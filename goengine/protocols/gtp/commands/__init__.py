"""The handlers, by subject. Each imports what needs numba only once it has the game or the engine."""
