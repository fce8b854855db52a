"""Tuned CPU kernels. Each has a plain twin in `ops.plain`."""
