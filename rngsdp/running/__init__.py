"""Runs audits: settings, the engine, batches on cores or a cluster, and the Python functions."""
