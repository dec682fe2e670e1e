"""What can be checked of the cluster without starting Ray."""

from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from huggingface_hub import get_token

from latentgraph.core.errors import LatentGraphError
from latentgraph.ingest import cluster
from latentgraph.ingest.cluster import Cluster, Worker, _places
from latentgraph.ingest.settings import Settings


def test_a_worker_with_another_model_is_refused(folder):
    worker = Worker(Settings(model=folder), "run", 1)
    with pytest.raises(LatentGraphError, match="machines differ: revision is other, not"):
        worker.work("read", replace(worker.describe(), revision="other"), [])


@pytest.mark.parametrize(
    ("machines", "device", "cpus", "expected"),
    [
        ([{"CPU": 32}, {"CPU": 16}, {}], None, None, [({"num_cpus": 8}, 1 / 4)] * 6),
        ([{"CPU": 2}, {"CPU": 4}], None, None, [({"num_cpus": 2}, 1 / 2)] * 3),
        ([{"CPU": 8, "GPU": 2}], None, None, [({"num_gpus": 1, "num_cpus": 1}, 1)] * 2),
        ([{"CPU": 16, "GPU": 4}, {"CPU": 8}], None, 8, [({"num_gpus": 1, "num_cpus": 8}, 1)] * 2),
        ([{"CPU": 8, "GPU": 2}], "cpu", 4, [({"num_cpus": 4}, 1 / 2)] * 2),
    ],
)
def test_one_worker_for_each_gpu_or_share_of_cpus(machines, device, cpus, expected):
    assert _places(machines, device, cpus)[1] == expected


@pytest.mark.parametrize("machine", [{"CPU": 8}, {"CPU": 8, "GPU": 1}])
def test_workers_that_fit_no_machine_are_refused(machine):
    with pytest.raises(LatentGraphError, match="has 9 CPUs"):
        _places([machine, machine], None, 9)


def test_a_long_wait_for_workers_is_not_silent(caplog):
    answers = iter([[], ["run"], ["notes"]])
    results = {"run": SimpleNamespace(model="tiny"), "notes": ["It runs slowly."]}
    ray = SimpleNamespace(wait=lambda *_, timeout: (next(answers), []), get=results.get)
    worker = SimpleNamespace(
        describe=SimpleNamespace(remote=lambda: "run"),
        notes=SimpleNamespace(remote=lambda: "notes"),
    )
    assert Cluster(ray, [worker], "CPU", set()).run is results["run"]
    assert caplog.text.count("ray status") == caplog.text.count("It runs slowly.") == 1


def test_workers_get_the_users_hub_token(folder, monkeypatch):
    ray = MagicMock()
    ray.nodes.return_value = [{"Alive": True, "Resources": {"CPU": 1}}]
    monkeypatch.setattr(cluster, "_ray", lambda: ray)
    monkeypatch.setattr(cluster, "Cluster", MagicMock())
    monkeypatch.setenv("HF_TOKEN", "made-up")
    with cluster.cluster("unused", Settings(model=folder), "run", None):
        arguments = ray.remote()().options().remote.call_args.args
    monkeypatch.setenv("HF_TOKEN", "the worker's machine has another")
    Worker(*arguments)
    assert get_token() == "made-up"
