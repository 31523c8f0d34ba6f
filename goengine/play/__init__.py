"""A game between the user and a level, in the terminal."""
