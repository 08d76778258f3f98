"""Heuristics that search past data and propose witnesses. They can cost power, never validity."""
