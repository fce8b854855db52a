"""The kernel cache, as new processes meet it."""

import os
import subprocess
import sys

import psutil
import pytest

# Small and without torch, so that the many processes below are quick.
KERNEL = """
import logging, numba
from dhgnn_cli.compiling import compiling

def scaled(x):
    return x * 1234.5

logging.basicConfig(level="INFO")
with compiling():
    print(numba.njit("float64(float64)", cache=True)(scaled)(2))
"""


@pytest.fixture
def compiles(tmp_path):
    """Runs a script, checks its answer, and says whether it had to compile."""
    (tmp_path / "tmp").mkdir()
    folders = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "TMPDIR": str(tmp_path / "tmp")}

    def run(script=KERNEL, answer="2469.0", **variables):
        path = tmp_path / "script.py"
        if not path.exists():
            path.write_text(script)
        environment = os.environ | folders | variables
        done = subprocess.run(
            [sys.executable, path], env=environment, capture_output=True, text=True, timeout=200
        )
        assert (done.returncode, done.stdout.strip()) == (0, answer), done.stderr
        assert not list(tmp_path.glob("__pycache__/*.nb?"))
        return "Compiling kernels" in done.stderr

    return run


@pytest.mark.posix
def test_kernels_compile_once_and_outside_the_package(compiles, tmp_path):
    script = """
import logging, numpy, scipy.sparse, torch
from dhgnn_cli import ops
from dhgnn_cli.models.baselines._structure import structural_operator
from dhgnn_cli.models.view import View

logging.basicConfig(level="INFO")
ring = scipy.sparse.csr_array(numpy.roll(numpy.eye(5, dtype="f"), 1, 0))
structural_operator(View(ring, numpy.eye(5, dtype="f")), 2)
print(ops.activate(torch.tensor([[-1.0, 2.0]]), relu=True).tolist())
"""
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": "", "NUMBA_CACHE_DIR": ""}
    assert [compiles(script, "[[0.0, 2.0]]", **home) for _ in range(2)] == [True, False]
    stored = {path.name.split(".")[0] for path in tmp_path.rglob("*.nbc")}
    assert stored == {"activation", "_structure"}


AHEAD = """
import os, pathlib, psutil
from dhgnn_cli.compiling import compile_ahead

compile_ahead()
started = psutil.Process().children()
for process in started:
    pathlib.Path(__file__).with_name("pid").write_text(str(process.pid))
    assert not os.environ["WAIT"] or process.wait() == 0
print(len(started))
"""


def test_a_second_process_compiles_the_gradients_once_and_ends_with_the_first(compiles, tmp_path):
    compiles(AHEAD, "1", WAIT="")
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
    compiles(AHEAD, "1", WAIT="yes")
    stored = {path.name.split("-")[0] for path in tmp_path.rglob("*.nbc")}
    assert {"gated._backward", "product._affine_gradient"} <= stored
    compiles(AHEAD, "0", WAIT="yes")


DAMAGE = {
    "flipped": ("nbc", lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:]),
    "truncated": ("nbc", lambda data: data[: len(data) // 2]),
    "empty": ("nbi", lambda data: b""),
}


def test_damaged_files_are_compiled_again(compiles, tmp_path):
    assert compiles()
    for suffix, damage in DAMAGE.values():
        (path,) = tmp_path.rglob(f"*.{suffix}")
        sound = path.read_bytes()
        path.write_bytes(damage(sound))
        assert path.read_bytes() != sound
        assert compiles()
    assert not compiles()


def test_each_processor_has_its_own_files(compiles, tmp_path):
    assert compiles(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="") and compiles()
    assert len(list(tmp_path.rglob("*.nbi"))) == 2


@pytest.mark.posix
def test_without_a_writable_home_kernels_are_kept_in_a_private_folder(compiles, tmp_path):
    # Not even root can make a folder inside a file.
    (home := tmp_path / "home").touch()
    homeless = {"HOME": str(home), "XDG_CACHE_HOME": "", "NUMBA_CACHE_DIR": ""}
    assert [compiles(**homeless) for _ in range(2)] == [True, False]
    (kept,) = (tmp_path / "tmp").iterdir()
    kept.chmod(0o777)
    assert compiles(**homeless), "code that another user could have written was loaded"
    assert list((tmp_path / "tmp").iterdir()) == [kept]
