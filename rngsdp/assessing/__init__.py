"""`rngsdp entropy` and `rngsdp.entropy`: reads a source's samples, runs the estimators and the witnesses, and gates."""
