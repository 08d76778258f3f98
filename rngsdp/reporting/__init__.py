"""Reports, each rendered from a result and nothing else."""
