"""What is asked of the hub, in processes that know only the one on a loopback port."""

from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import pytest

import latentgraph
from latentgraph.store import connect
from latentgraph.store.runs import load_run
from tests import tiny
from tests.knocks.hub import COMMIT
from tests.knocks.processes import CONTEXT, Command

NEWER = "beef" + "0" * 36


def in_a_process(function, *arguments):
    with ProcessPoolExecutor(1, CONTEXT) as process:
        return process.submit(function, *arguments).result()


def load_where_kernels_exist(name, by_latentgraph):
    """transformers lists hub kernels for GPUs. This lists one for the CPU."""
    import kernels
    import transformers

    layer = kernels.LayerRepository("kernel-lab/norm", layer_name="RMSNorm", revision="main")
    kernels.register_kernel_mapping({"RMSNorm": {"cpu": layer}})
    if by_latentgraph:
        latentgraph.load_model(name, device="cpu")
    else:
        with suppress(Exception):
            transformers.AutoModelForCausalLM.from_pretrained(name, use_kernels=True)


@pytest.mark.parametrize("by_latentgraph", [True, False])
def test_loading_asks_for_no_kernel(hub, model, by_latentgraph):
    pytest.importorskip("kernels")
    with hub.serving({"lab/plain": model}) as requests:
        in_a_process(load_where_kernels_exist, "lab/plain", by_latentgraph)
    assert any("kernel" in path for path in requests) != by_latentgraph


def identify(name, revision=None):
    model = latentgraph.load_model(name, revision=revision, device="cpu")
    return model.revision, model.fingerprint()


def test_an_adapter_on_the_hub_is_pinned_with_its_base(hub, tmp_path):
    tiny.network().save_pretrained(tmp_path / "base")
    tiny.tokenizer().save_pretrained(tmp_path / "base")
    tiny.adapted(tmp_path / "tuned", base="lab/base")
    models = {"lab/base": tmp_path / "base", "lab/tuned": tmp_path / "tuned"}
    with hub.serving(models):
        base, tuned = (in_a_process(identify, name) for name in models)
    assert base[1] == identify(tmp_path / "base")[1] != tuned[1]
    assert tuned[0] == f"{COMMIT}+{COMMIT}"
    assert in_a_process(identify, "lab/tuned") == tuned  # from the cache
    with hub.serving(models, main=NEWER):
        assert in_a_process(identify, "lab/tuned", tuned[0]) == tuned


def test_a_run_resumes_after_a_new_commit(hub, model, tmp_path):
    first = ("--model", "lab/moving", "--max-new-tokens", 3, "--dtype", "bfloat16")
    for main, words in [(COMMIT, ("Ada sang", *first)), (NEWER, ("Ada visited Rome",))]:
        with hub.serving({"lab/moving": model}, main=main):
            command = Command("ingest", "--store", tmp_path / "db", "--claim", *words).finish()
        assert command.code == 0, command.output
    store = connect(tmp_path / "db")
    assert latentgraph.runs(store=store)["claims"].tolist() == [2]
    assert load_run(store, None).revision == COMMIT
