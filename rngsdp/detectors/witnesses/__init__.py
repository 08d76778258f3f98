"""The kinds of bet that detectors can place."""
