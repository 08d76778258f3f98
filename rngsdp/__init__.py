"""Learns what is wrong with a random number generator, then proves it on fresh output."""
