"""Redundancy reduction by layers of ICA or by radial Gaussianization, after Hosseini and Bethge."""
