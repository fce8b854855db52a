"""Real clusters and real torchrun processes, all on 127.0.0.1."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest
from distributed import Client
from small_graphs import QUICK_FLAGS, scores_of

BRIEF = ["--recipe", "default", "--json", "--threads=1", *QUICK_FLAGS]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, which are given no runs folder and no data folder."""
    port = free_port()
    address, local = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0"]
    scheduler = ["distributed.cli.dask_scheduler", "--port", str(port), *local]
    worker = ["distributed.cli.dask_worker", address, "--nthreads", "1", "--no-nanny", *local]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("DHGNN")}
    (elsewhere := tmp_path / "elsewhere").mkdir()
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", *c], cwd=elsewhere, env=environment, stderr=subprocess.DEVNULL
        )
        for c in (scheduler, worker, worker)
    ]
    try:
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_local_results_and_outlives_a_worker(dhgnn, cluster, tmp_path):
    address, workers = cluster
    train = ["train", "--splits", "0-3", *BRIEF]
    remote = dhgnn(*train, "--cluster", address).json
    assert scores_of(remote) == scores_of(dhgnn(*train, "--runs-dir", tmp_path / "local").json)
    assert len(list(tmp_path.glob("runs/weights/*"))) == 4

    tune = [sys.executable, "-m", "dhgnn_cli", "tune", "--trials=12", *BRIEF, "--set=epochs=40"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*tune, "--cluster", address], **pipes) as search:
        assert any("[2/12" in line for line in search.stderr)
        time.sleep(0.05)
        workers[0].kill()
        trials = json.loads(search.communicate(timeout=120)[0])["trials"]
    assert [trial["number"] for trial in trials] == list(range(12))
    assert {trial["state"] for trial in trials} <= {"complete", "pruned"}
    assert not list((tmp_path / "elsewhere").glob("runs"))


def test_an_unreachable_scheduler_is_a_clear_error(dhgnn, monkeypatch):
    monkeypatch.setattr("dhgnn_cli.training.executor.CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "dask scheduler" in dhgnn("train", "--cluster", address, status=2).err


# The real command, with each process also leaving a hash of the weights that it ended with.
WATCHED = """
import os, pathlib
from dhgnn_cli.cli.app import main
from dhgnn_cli.data.graph import hash_arrays
from dhgnn_cli.experiments import lab

run = lab.run
def watched(*arguments):
    outcome = run(*arguments)
    arrays = outcome.weights.arrays.values()
    pathlib.Path(f"rank{os.environ['RANK']}").write_text(hash_arrays(*arrays))
    return outcome
lab.run = watched
main()
"""


def test_two_torchrun_processes_train_one_model(dhgnn, tmp_path):
    flags = [
        "train",
        "--splits=0",
        "--batch-size=100",
        *BRIEF,
        "--set=epochs=40",
        "--set=hidden=32",
    ]
    (tmp_path / "watched.py").write_text(WATCHED)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={free_port()}", "watched.py"]
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    done = subprocess.run(
        [*torchrun, *flags], cwd=tmp_path, env=loopback, capture_output=True, timeout=200
    )
    assert done.returncode == 0, done.stderr.decode()
    assert (tmp_path / "rank0").read_text() == (tmp_path / "rank1").read_text()
    (record,) = (json.loads(path.read_text()) for path in tmp_path.glob("runs/records/*"))
    assert record["environment"]["processes"] == 2
    together, alone = json.loads(done.stdout), dhgnn(*flags, "--runs-dir", tmp_path / "alone").json
    scores = [result["val"]["accuracy"]["mean"] for result in (together, alone)]
    assert scores[0] == pytest.approx(scores[1], abs=4) and scores[0] > 80
