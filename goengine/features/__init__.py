"""What can be read off a board: liberties, ladders, nakade, pass-alive life, and the network's input planes."""
