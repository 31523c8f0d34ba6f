"""How other programs talk to the engine."""
