"""Which device a process takes, on machines whose GPUs are made up."""

import multiprocessing

import pytest
import torch
from distributed import LocalCluster

from dhgnn_cli import process
from dhgnn_cli.errors import UserError
from dhgnn_cli.ops import runtime
from dhgnn_cli.ops.runtime import choose_device
from dhgnn_cli.training import distributed
from dhgnn_cli.training.executor import open_cluster, open_workers


@pytest.fixture
def two_gpus(monkeypatch):
    """Torch lists them, and cannot compute on them."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)

    def launch(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nCompile with…")

    monkeypatch.setattr(torch, "ones", launch)


@pytest.fixture
def two_working_gpus(two_gpus, monkeypatch):
    monkeypatch.setattr(runtime, "_try_out", lambda device: None)


def test_a_gpu_that_torch_cannot_drive_gives_way_to_the_cpu(two_gpus, caplog):
    assert choose_device(None) == torch.device("cpu")
    assert "Using the CPU" in caplog.text and "no kernel image" in caplog.text
    with pytest.raises(UserError, match="cannot compute on cuda:1: CUDA error: no kernel image"):
        choose_device("cuda:1")


def test_workers_take_the_gpus_in_turn_unless_one_is_named(two_working_gpus, monkeypatch):
    for number, card in enumerate([0, 1, 0]):
        monkeypatch.setattr(process, "_worker_number", number)
        assert [choose_device(name).index for name in (None, "cuda", "cuda:1")] == [card, card, 1]
    with pytest.raises(UserError, match="no device 'cuda:2'"):
        choose_device("cuda:2")


def test_local_workers_are_numbered():
    with multiprocessing.get_context("spawn").Manager() as manager, open_workers(2) as pool:
        # While one worker is held, the other must answer.
        first, second = manager.Event(), manager.Event()
        pool.submit(first.wait, 60)
        numbers = [pool.submit(process.worker_number).result()]
        pool.submit(second.wait, 60)
        first.set()
        numbers.append(pool.submit(process.worker_number).result())
    assert sorted(numbers) == [0, 1]


def test_a_clusters_workers_are_numbered_on_each_machine():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **local) as cluster,
        open_cluster(cluster.scheduler_address),
        cluster.get_client() as client,
    ):
        assert sorted(client.run(process.worker_number).values()) == [0, 1]


def test_torchrun_needs_a_gpu_for_each_process(two_working_gpus, monkeypatch):
    launch = {"WORLD_SIZE": 3, "LOCAL_WORLD_SIZE": 3, "RANK": 0, "LOCAL_RANK": 0}
    for name, value in (launch | {"TORCHELASTIC_RUN_ID": "none"}).items():
        monkeypatch.setenv(name, str(value))
    with (
        pytest.raises(UserError, match=r"3 processes.*there are 2") as raised,
        distributed.joined(None),
    ):
        pass
    assert "--nproc-per-node 2" in raised.value.hint
