"""The audit: blocks are scored, evidence is kept, detectors learn. (`rngsdp.audit` is the function.)"""
