"""How large a record may be. Past these, a file is refused instead of filling the memory."""

MAX_BYTES = 16_000_000  # of a file
MAX_GAMES = 10_000  # in a file
MAX_NODES = 200_000  # of a game, with its variations
MAX_DEPTH = 20_000  # of nested variations; OGS nests one for every move
MAX_MOVES = 10_000  # in a main line
MAX_SETUP_POINTS = 10_000  # in a main line
