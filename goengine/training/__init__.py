"""Making networks: positions, labels, losses and learning. It needs the extra `train`."""
