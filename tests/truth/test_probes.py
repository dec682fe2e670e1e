import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import check_grad
from sklearn.decomposition import PCA

from latentgraph.core.records import Claim
from latentgraph.truth import probes
from latentgraph.truth.accuracy import accuracies, principal_points
from latentgraph.truth.scoring import CLAIMS, cross_fitted
from latentgraph.truth.splitting import HELD_OUT, split

HIDDEN = 24


def statements(subjects):
    rows = [(number, side) for number in range(subjects) for side in (True, False)]
    return {
        "plain": [Claim(f"Item {n} is of the kind {true}.", true) for n, true in rows],
        "negated": [Claim(f"Item {n} is not of the kind {true}.", not true) for n, true in rows],
    }


def planted(data, seed, hidden=HIDDEN, length=3.0):
    """Noise around another mean for each set, with the truth along one direction."""
    draw = np.random.default_rng(seed)
    direction = draw.normal(size=hidden)
    direction /= np.linalg.norm(direction)
    states = draw.normal(size=(len(data.texts), hidden))
    states += length * np.where(data.labels, 1, -1)[:, None] * direction
    for name in data.names:
        states[data.sets == name] += 5 * draw.normal(size=hidden)
    return probes.centred(states.astype("float32"), data.sets, data.folds != HELD_OUT), direction


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@settings(max_examples=5)
@given(seed=st.integers(0, 1000), scale=st.sampled_from([1e-3, 1, 1e3]))
def test_each_probe_recovers_a_planted_direction_at_any_scale(seed, scale):
    data = split(statements(200))
    states, direction = planted(data, seed)
    found = probes.trainers(states * scale, data.folds != HELD_OUT, data.pairs)
    assert list(found) == ["mass-mean", "logistic", "ccs"]
    for trainer in found.values():
        assert cosine(trainer(data.labels).direction, direction) > 0.9


def test_held_out_accuracy_is_high_and_shuffled_labels_give_chance():
    data = split(statements(1000))
    table = pd.DataFrame(accuracies(planted(data, 0)[0], data, seed=0))
    assert set(table["train"]) == {"plain", "negated", "plain+negated"}
    assert set(table["train"][table["probe"] == "ccs"]) == {"plain+negated"}
    assert (table["statements"] == 400).all()
    assert table["accuracy"].min() > 0.98
    assert table["shuffled"].between(0.42, 0.58).all()  # three standard errors


def test_learning_subjects_by_heart_gains_nothing():
    """Each subject has one label and one state, so a subject on both sides would give 100%."""
    labels = np.random.default_rng(0).random(300) < 0.5
    rows = [Claim(f"Item {n} has {w}.", bool(labels[n])) for n in range(300) for w in "xyz"]
    data = split({"repeats": rows})
    states = np.random.default_rng(1).normal(size=(300, 400)).repeat(3, axis=0)
    table = pd.DataFrame(accuracies(states, data, seed=0))
    assert table[["accuracy", "validation"]].max(axis=None) < 0.68


def test_held_out_rows_decide_nothing():
    data = split(statements(60))
    states, _ = planted(data, 0, length=1)
    before = pd.DataFrame(accuracies(states, data, seed=0))
    data.labels[data.folds == HELD_OUT] ^= True
    after = pd.DataFrame(accuracies(states, data, seed=0))
    assert after["validation"].equals(before["validation"])
    assert after["accuracy"].tolist() == pytest.approx((1 - before["accuracy"]).tolist())


def test_only_training_rows_give_the_mean():
    states = np.array([[1.0], [3.0], [100.0], [10.0], [0.0]])
    training = np.array([True, True, False, True, False])
    found = probes.centred(states, np.array(list("aaabb")), training)
    assert found.ravel().tolist() == [-1, 1, 98, 0, -10]


@pytest.mark.parametrize("rows", [16, 200])
def test_whitening_is_the_inverse_of_the_pooled_covariance(rows):
    draw = np.random.default_rng(0)
    labels = np.arange(rows) % 3 == 0
    states = draw.normal(size=(rows, HIDDEN)) @ draw.normal(size=(HIDDEN, HIDDEN)) + labels[:, None]
    true, false = states[labels].mean(0), states[~labels].mean(0)
    within = states - np.where(labels[:, None], true, false)
    shrunk = within.T @ within / rows + probes.SHRINKAGE * states.var(0).mean() * np.eye(HIDDEN)
    expected = np.linalg.solve(shrunk, true - false)
    assert cosine(probes.whitened(states, labels), expected) == pytest.approx(1)
    assert cosine(probes.mass_mean(states, labels), true - false) == pytest.approx(1)


def test_the_covariance_is_used_on_the_training_set_only():
    probe = probes.Probe(np.array([1.0]), tuned=np.array([-1.0]))
    assert probe.says(np.array([[1.0]]), familiar=False).tolist() == [True]
    assert probe.says(np.array([[1.0]]), familiar=True).tolist() == [False]


def test_the_gradient_of_ccs_is_that_of_its_loss(monkeypatch):
    errors, minimize = [], probes.minimize

    def checking(loss, start, **options):
        errors.append(check_grad(lambda w: loss(w)[0], lambda w: loss(w)[1], start))
        return minimize(loss, start, **options)

    monkeypatch.setattr(probes, "minimize", checking)
    probes.ccs(*np.random.default_rng(0).normal(size=(2, 50, 6)))
    assert max(errors) < 1e-5


def test_states_that_never_vary_give_chance():
    data = split(statements(30))
    table = pd.DataFrame(accuracies(np.zeros((120, HIDDEN), "float32"), data, seed=0))
    assert (table["accuracy"] == 0.5).all()


def test_principal_points_agree_with_scikit_learn():
    labels = np.arange(100) % 2 == 0
    states = np.random.default_rng(0).normal(size=(100, HIDDEN)) * 0.7 ** np.arange(HIDDEN) + 9
    points, shares = principal_points(states, labels, seed=0)
    exact = PCA(2, svd_solver="full").fit(states)
    assert shares == pytest.approx(exact.explained_variance_ratio_)
    expected = np.abs(exact.transform(states))
    assert points[["pc1", "pc2"]].abs().to_numpy() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("kind", ["logistic", "mass-mean"])
@pytest.mark.parametrize("from_file", [False, True])
def test_a_claims_own_label_never_reaches_its_score(kind, from_file):
    """With `from_file`, the training file holds every claim, and every claim's negation."""
    sets = statements(40)
    data = split({CLAIMS: sets["plain"]} | (sets if from_file else {}))
    teaching = (data.sets != CLAIMS) == from_file
    states, _ = planted(data, 0, length=1.5)
    before = cross_fitted(states, data, teaching, kind)
    assert ((before[0] > 0.5) == data.labels[:80]).mean() > 0.8
    data.labels[[text.startswith("Item 7 ") for text in data.texts]] ^= True
    after = cross_fitted(states, data, teaching, kind)
    assert (after[:, 14:16] == before[:, 14:16]).all()
    assert (after[0] != before[0]).mean() > 0.5  # while other claims' probes did learn from it
