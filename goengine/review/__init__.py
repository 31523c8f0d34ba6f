"""A game's analysis, and the forms in which it is shown."""
