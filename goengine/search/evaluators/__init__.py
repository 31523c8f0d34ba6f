"""The back ends of the search: each says what a leaf is worth."""
