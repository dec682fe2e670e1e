import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from latentgraph import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.truth.generated import generated_sets
from latentgraph.truth.sets import read_sets
from latentgraph.truth.splitting import HELD_OUT, split


def folds_per(keys, data):
    return pd.Series(data.folds).groupby(list(keys)).nunique()


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), sample=st.none() | st.integers(60, 140))
def test_subjects_and_negations_stay_together(seed, sample):
    data = split(read_sets([], sample=sample, seed=seed), seed)
    assert (folds_per([[text.split()[0] for text in data.texts]], data) == 1).all()
    assert len(data.pairs) == len(data.texts) / 2
    assert (data.labels[data.pairs].sum(1) == 1).all()
    for name in data.names:
        assert (data.folds[data.sets == name] == HELD_OUT).mean() == pytest.approx(0.2, abs=0.04)
    assert list(data.trainings())[4:] == ["capitals+neg_capitals", "greater+less"]


def test_the_seed_decides_the_split():
    folds = [split(generated_sets(), seed).folds.tolist() for seed in (0, 0, 1)]
    assert folds[0] == folds[1] != folds[2]


def test_the_generated_labels_are_right():
    sets = generated_sets()
    for name, holds in {"greater": int.__gt__, "less": int.__lt__}.items():
        for claim in sets[name]:
            words = claim.text.rstrip(".").split()
            assert claim.gold == holds(int(words[0]), int(words[-1]))
    paris = {claim.text: claim.gold for claim in sets["capitals"] if "Paris" in claim.text}
    assert paris.pop("Paris is the capital of France.")
    assert list(paris.values()) == [False]


@pytest.mark.parametrize(
    "variant",
    [
        "the word 'UNO' means one",
        "The word 'uno' does not mean 'one'.",
        "The word 'uno' doesn’t mean 'one'.",
        "The word 'uno' never means 'one'!",
    ],
)
def test_repeats_and_negations_are_found_in_files_that_are_not_aligned(variant):
    words = [Claim(f"The word 'w{n}' means 'm{n}'.", n % 2 == 0) for n in range(30)]
    original = Claim("The word 'uno' means 'one'.", True)
    data = split({"a": [*words, original], "b": [Claim(variant, False)]})
    assert data.groups[-1] == data.groups[-2]
    assert len(set(data.groups)) == 31


def test_a_subject_is_found_in_a_file_that_cuts_subjects_at_another_length():
    cities = [Claim(f"The city of C{n} is in Peru.", n % 2 == 0) for n in range(30)]
    data = split({"few": [Claim("The city of C7 is in Chile.", True)], "cities": cities})
    related = np.array(data.texts)[~data.apart_from(data.sets == "few")]
    assert related.tolist() == ["The city of C7 is in Chile.", "The city of C7 is in Peru."]


def test_unrelated_files_with_opposite_labels_are_no_negations():
    sets = generated_sets()
    assert not len(split({"a": sets["capitals"], "b": sets["less"]}).pairs)
    assert not len(split({"a": sets["capitals"][:40], "b": sets["neg_capitals"][40:80]}).pairs)


def test_a_group_column_replaces_the_subject(tmp_path):
    rows = [f"Item {n} is by author {n % 7}.,{n % 2},{n % 7}" for n in range(70)]
    (file := tmp_path / "items.csv").write_text("\n".join(["claim,label,author", *rows]))
    data = split(read_sets(file, group_column="author"))
    assert (folds_per([np.arange(70) % 7], data) == 1).all()
    assert len(set(split(read_sets(file)).groups)) == 70


def test_unlabelled_and_disputed_rows_are_left_out(tmp_path):
    rows = ["A a,SUPPORTS", "B b,REFUTES", "C c,NOT ENOUGH INFO", "D d,1", "D d,0", "A a,1"]
    (file := tmp_path / "mixed.csv").write_text("\n".join(["claim,label", *rows]))
    assert split(read_sets(file)).texts == ["A a", "B b"]


def test_files_of_one_name_are_told_apart(tmp_path):
    files = [tmp_path / "data.csv", tmp_path / "data.tsv"]
    for file, gap in zip(files, ",\t", strict=True):
        file.write_text(f"claim{gap}label\nA a{gap}1\nB b{gap}0\n")
    assert list(read_sets(files)) == list(map(str, files))


def test_a_set_needs_both_labels_and_some_size():
    with pytest.raises(LatentGraphError, match="both true and false"):
        read_sets({"one": [Claim("A a", True), Claim("B b")]})
    data = split({"few": generated_sets()["capitals"][:8]})
    with pytest.raises(LatentGraphError, match="too small to split"):
        data.check_enough("few", data.sets == "few")


@pytest.mark.shared_data
@pytest.mark.parametrize("sample", [None, 100])
def test_the_papers_negations_are_recognised(shared, sample):
    data = split(read_sets(sorted((shared / "truth").glob("*.csv")), sample=sample))
    together = ["cities+neg_cities", "larger_than+smaller_than", "neg_sp_en_trans+sp_en_trans"]
    assert list(data.trainings())[6:] == together


@pytest.mark.shared_data
def test_no_city_is_on_both_sides(shared):
    files = [shared / "truth" / f"{name}.csv" for name in ("cities", "neg_cities")]
    data = split(read_sets(files))
    cities = pd.concat(map(pd.read_csv, files)).drop_duplicates("statement").set_index("statement")
    assert (folds_per([cities["city"][data.texts].to_numpy()], data) == 1).all()
    assert (data.folds == HELD_OUT).mean() == pytest.approx(0.2, abs=0.01)
    assert len(data.pairs) == len(data.texts) / 2
