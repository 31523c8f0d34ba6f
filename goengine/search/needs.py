"""Which presets need which weights. It imports nothing, so that the command line can ask before the search loads."""

WITH_NETWORK, WITH_ROLLOUTS = ("zero", "alphago"), ("alphago", "rave")
