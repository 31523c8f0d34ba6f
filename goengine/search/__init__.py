"""Monte Carlo tree search: one tree, a selection rule and an evaluator."""
