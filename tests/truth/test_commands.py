"""From the command line to the exported figures, with a tiny model in a folder."""

import io
import json
import tempfile

import pandas as pd
import pytest

import latentgraph
from latentgraph import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.figures.catalogue import NAMES, exhibit_named, subject_of
from latentgraph.store import connect
from latentgraph.truth.generated import generated_sets
from tests import tiny

FIGURES = {name: exhibit_named(name) for name in NAMES if subject_of(name).startswith("truth")}
SETS = generated_sets()
ODD_NAME = "$1_{x} <b>"


def truth_bytes(figure, format, **options):
    with tempfile.TemporaryDirectory() as folder:
        return latentgraph.export(f"{folder}/a.{format}", figure=figure, **options).read_bytes()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("truth")
    tiny.network().save_pretrained(home / "model")
    tiny.tokenizer().save_pretrained(home / "model")
    for name, claims in {"layer": SETS["capitals"], ODD_NAME: SETS["neg_capitals"]}.items():
        rows = [json.dumps({"claim": claim.text, "label": claim.gold}) for claim in claims[:40]]
        (home / f"{name}.jsonl").write_text("\n".join(rows))
    return home


@pytest.fixture
def truth(cli, home):
    def run(command, *more):
        cache = ["--cache", home / "cache"] * (command != "trace")
        usual = ["--model", home / "model", "--store", home / "store", *cache]
        return cli("truth", command, *more, *usual)

    return run


@pytest.fixture(scope="module")
def filled(home):
    """One result of each kind."""
    store = connect(home / "filled", create=True)
    options = {"model": latentgraph.load_model(home / "model"), "store": store}
    files = [home / "layer.jsonl", home / f"{ODD_NAME}.jsonl"]
    latentgraph.trace("$Q_{$.", "$X_{$.", **options)
    options["cache"] = home / "cache"
    latentgraph.probe(files, **options)
    latentgraph.steer(files, **options)
    rows = [{"claim": c.text, "label": c.gold, "layer": 2, "text": "?"} for c in SETS["less"][:30]]
    pd.DataFrame(rows).to_json(home / "readings.jsonl", orient="records", lines=True)
    latentgraph.import_readings(home / "readings.jsonl", store=store, run="imported")
    latentgraph.score_claims(files, **options)
    return store


def test_trace_prints_the_map_and_says_the_unpatched_scores(truth, cli, home):
    (home / "prompt.txt").write_text("Is it so? {statement} Answer:\n")
    pair = "--true", "Q=Z.", "--false", "X=Z.", "--prompt", home / "prompt.txt"
    ran = truth("trace", *pair, "--labels", "yes", "no", "--metric", "logit", "--format", "json")
    assert list(json.loads(ran.stdout)[0])[:4] == ["layer", "position", "token", "effect"]
    assert "Unpatched, logit(yes) − logit(no) is" in ran.stderr
    again = cli("truth", "show", "--store", home / "store", "--format", "json")
    assert again.stdout == ran.stdout
    assert "Unpatched" in again.stderr


def test_unequal_statements_give_one_line(truth):
    ran = truth("trace", "--true", "Q=Z", "--false", "Q")
    assert (ran.code, ran.stdout) == (1, "")
    assert ran.stderr.splitlines()[-1].startswith("Error: The statements need the same number")


def test_probe_runs_without_a_file(truth):
    table = pd.read_csv(io.StringIO(truth("probe", "--format", "csv").stdout))
    assert table["layer"].unique().tolist() == [1, 2, 3]
    assert len(table) == 3 * (6 + 6 + 2) * 4
    for _, rows in table.groupby(["probe", "train"]):
        first = rows["layer"][rows["validation"] == rows["validation"].max()].min()
        assert rows["best"].equals(rows["layer"] == first)


def test_one_file_gives_two_short_tables_and_no_ccs(truth, home):
    ran = truth("probe", home / "layer.jsonl", "--layers", "2-3")
    first, second = (table.splitlines() for table in ran.stdout.split("\n\n"))
    assert first[0].split() == ["train", "layer", "mass-mean", "logistic", "shuffled"]
    assert second[0].split() == ["layer", "probe", "train", "on", "layer"]
    assert "CCS is left out" in ran.stderr


def test_steer_list_and_delete(truth, cli, home):
    ran = truth("steer", home / "layer.jsonl", "--layers", "1-2", "--name", "mine")
    assert "false to true" in ran.stdout
    store = "--store", home / "store"
    assert "mine" in cli("truth", "list", *store).stdout
    assert cli("truth", "delete", "mine", *store).code == 0
    assert "mine" not in cli("truth", "list", *store).stdout


def test_uneven_labels_are_pointed_out(home):
    claims = [Claim(claim.text, number % 4 > 0) for number, claim in enumerate(SETS["less"])]
    options = {"model": home / "model", "store": home / "store", "cache": home / "cache"}
    table = latentgraph.probe({"uneven": claims}, layers=[1], **options)
    assert "75% of the statements are true" in " ".join(table.attrs["notes"])


@pytest.mark.parametrize("figure", FIGURES)
def test_every_figure_exports_with_its_numbers_and_its_origin(figure, filled, cli, tmp_path):
    picture = tmp_path / "figure.svg"
    ran = cli("export", "--figure", figure, "--width", "one", "--out", picture, "--store", filled)
    assert ran.code == 0, ran.stderr
    numbers = json.loads(truth_bytes(figure, "json", store=filled))
    assert numbers["rows"]
    assert numbers["about"]["revision"] in picture.read_text()


def test_figures_draw_the_stored_numbers(filled):
    traced, probed = (latentgraph.load_result(kind=k, store=filled) for k in ("trace", "probe"))
    image = FIGURES["trace"].draw(traced).axes[0].images[0]
    assert image.get_array().ravel().tolist() == traced.table["effect"].tolist()
    for ax in FIGURES["generalisation"].draw(probed, layer=2, theme="dark").axes:
        rows = probed.table.query("layer == 2").groupby("probe").get_group(ax.get_title("left"))
        assert ax.images[0].get_array().ravel().tolist() == rows["accuracy"].tolist()
    rows = json.loads(truth_bytes("pca", "json", store=filled, layers="3"))["rows"]
    gold = {claim.text: claim.gold for claims in SETS.values() for claim in claims}
    assert [row["label"] for row in rows] == [gold[row["statement"]] for row in rows]
    true = FIGURES["pca"].draw(probed, layer=3).axes[0].collections[0].get_offsets()
    assert true[:, 0].tolist() == [r["pc1"] for r in rows if r["label"] and r["set"] == "layer"]


def test_steering_without_a_gap_draws_the_plain_changes(filled):
    steered = latentgraph.load_result(kind="steer", store=filled)
    rows = steered.table.query("direction == 'false to true'")
    assert rows["effect"].isna().all()  # a random model knows nothing
    ax = FIGURES["steering"].draw(steered).axes[0]
    changes = [*(rows["after"] - rows["before"]), *(rows["after_random"] - rows["before"])]
    assert [bar.get_height() for bar in ax.patches] == pytest.approx(changes)
    assert ax.get_ylabel() == "Change in\nP(TRUE) − P(FALSE)"


@pytest.mark.parametrize("kind", ["probe", "steer", "score"])
def test_a_result_records_how_its_statements_were_drawn(filled, kind):
    about = latentgraph.load_result(kind=kind, store=filled).about
    assert about.items() >= {"seed": 0, "sample": None, "label_column": None}.items()


@pytest.mark.parametrize(
    ("figure", "options", "message"),
    [
        ("pca", {"layers": "9"}, "no layer 9"),
        ("pca", {"layers": "1-2"}, "one layer"),
        ("trace", {"layers": "1"}, "no --layers"),
        ("emergence", {"statements": "other"}, "no set 'other'"),
        ("pca", {"statements": "layer"}, "--statements does not apply"),
    ],
)
def test_wrong_choices_are_explained(figure, options, message, filled):
    with pytest.raises(LatentGraphError, match=message):
        truth_bytes(figure, "png", store=filled, **options)
