import os
import subprocess
import sys

# In a new process, since thread pools start only once.
LEAVES_NO_TRACE = """
import os, numba, torch
from dhgnn_cli import ops
from dhgnn_cli.ops.runtime import CPU, computing, reseed

def flushed():
    # Long enough for every thread to take a share.
    return float((torch.full((1 << 18,), 1e-30) * 1e-10).view(torch.int32).eq(0).float().mean())

def settings():
    config = {name: repr(value) for name, value in vars(numba.config).items() if name.isupper()}
    random = torch.get_rng_state().tolist()
    return [torch.get_num_threads(), random, config, dict(os.environ)]

for flush in (False, True):
    torch.set_flush_denormal(flush)
    torch.set_num_threads(2)
    before = settings()
    with computing(3):
        reseed((1, 2), CPU)
        ops.dropout(torch.randn(500, 200), 0.5, True)
        assert (torch.get_num_threads(), numba.get_num_threads(), flushed()) == (3, 3, 1)
    assert settings() == before
    assert (numba.get_num_threads(), flushed()) == (4, flush)
"""


def test_computing_leaves_the_process_as_it_found_it():
    environment = os.environ | {"NUMBA_NUM_THREADS": "4"}
    subprocess.run(
        [sys.executable, "-c", LEAVES_NO_TRACE], env=environment, check=True, timeout=200
    )
