"""Life and death in a region: the proof search, the network's opinion, and finding the region and its target."""
