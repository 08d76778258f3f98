"""Min-entropy from an array of samples: the estimators of NIST SP 800-90B, section 6.3, and proven upper bounds.

Symbols are uint8 arrays, and bits are symbols that are all 0 or 1. An estimator returns bits for each symbol, or None
if the data are too few for it. The package is not called `entropy`, since `rngsdp.entropy` is a function.
"""
