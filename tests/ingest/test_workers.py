"""What can be checked of the cluster without starting Ray."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from latentgraph.core.errors import LatentGraphError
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
    answers = iter([[], ["task"]])
    run = SimpleNamespace(model="tiny")
    ray = SimpleNamespace(wait=lambda *_, timeout: (next(answers), []), get={"task": run}.get)
    worker = SimpleNamespace(describe=SimpleNamespace(remote=lambda: "task"))
    assert Cluster(ray, [worker], "CPU", set()).run is run
    assert caplog.text.count("ray status") == 1
