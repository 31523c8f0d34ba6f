"""Points, the board, the rules, a game's history and its score."""
