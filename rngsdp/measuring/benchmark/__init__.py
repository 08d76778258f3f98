"""Measures speed, memory and bytes to detection, beside PractRand where it is installed."""
