"""A GPU for machines that have none: a torch backend that computes on the CPU, by CUDA's rules.

Torch cannot forget a backend, so this is for a process of its own: see `test_simulated_gpu.py`.
"""
