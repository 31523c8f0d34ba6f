"""The board and the prompt that interactive commands share."""
