"""Calibration and benchmarks: the figures under reports/."""
