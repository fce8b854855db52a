"""Products of adjacency matrices, which a hub can make nearly dense."""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.errors import UserError

MAX_ENTRIES = 100_000_000


def two_hops(left: sp.csr_array, right: sp.csr_array) -> sp.csr_array:
    """left @ right, refused beforehand if it may hold more than MAX_ENTRIES."""
    paths = left.astype(bool) @ np.diff(right.indptr).astype(np.int64)
    bound = int(np.minimum(paths, right.shape[1]).sum())
    if bound > MAX_ENTRIES:
        raise UserError(
            f"This model stores every pair of nodes two hops apart. The graph has up to {bound:,}"
            f" of them, and the limit is {MAX_ENTRIES:,}.",
            "Choose a model that reads one hop at a time, such as `--model fsgnn`.",
        )
    return left @ right
