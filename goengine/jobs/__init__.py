"""One executor for parallel work."""
