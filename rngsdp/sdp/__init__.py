"""The kernels of the structure detection procedure that audits and the papers share."""
