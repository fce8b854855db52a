"""Stores the gradients' kernels in the cache, while the parent process compiles the forward ones.

Numba compiles on one core. Neither process waits for the other: each takes what it finds stored.
"""

import gc

if __name__ == "__main__":
    gc.disable()
    from dhgnn_cli.ops.cpu import activation, combine, gated, product

    # The last one stored tells `compile_ahead` that there is nothing to do.
    for kernel in (gated._backward, product._affine_gradient, combine._blend_backward):
        kernel.load()
    activation._backward.load()
