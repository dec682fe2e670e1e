"""Six ways to read a place's country from its state, by layer, and what erasing the country does.

python -m benchmarks.entities.peers relations/facts.csv truth/cities.csv
"""

import argparse
import sys

import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import latentgraph
from benchmarks.entities.accuracy import SEED, check, is_held_out
from latentgraph.facts.forms import occurs, plain_words
from latentgraph.ingest.settings import open_method
from latentgraph.ingest.validation import in_a_sentence
from latentgraph.methods.entities.asking import Asker
from latentgraph.methods.entities.prompts import (
    BEFORE_A_CLAIM,
    mention_states,
    question_rows,
    row_after,
)
from latentgraph.methods.entities.questions import read_questions
from latentgraph.model import DEFAULT_MODEL
from latentgraph.model.decoding.cohort import Patch, Row
from latentgraph.model.decoding.passes import next_log_probs, token_states

COUNTRIES, PLACES_OF_EACH, TRAINING_OF_EACH = 10, 4, 30
PATCHED_LAYER = 2
[QUESTION] = [one for one in read_questions() if one.relation == "country"]


class Study:
    """The test places are held out, and the model knows their country when given their name."""

    def __init__(self, model, facts, cities):
        self.model, self.asker = model, Asker(model)
        self.layers = [round(model.depth * eighth / 8) for eighth in range(9)]
        facts = facts[facts["relation"] == "country"].sample(frac=1, random_state=SEED)
        self.countries = list(facts["object"].value_counts().index[:COUNTRIES])
        self.tokens = [self.asker.answer_tokens(QUESTION, one)[0] for one in self.countries]
        cities = cities[["city", "correct_country"]].set_axis(["subject", "object"], axis=1)
        facts = facts[facts["object"].isin(self.countries)]
        held_out = facts["subject"].map(is_held_out)
        test = facts[held_out].groupby("object").head(3 * PLACES_OF_EACH)
        test = test.loc[[self.is_known(*pair) for pair in test[["subject", "object"]].to_numpy()]]
        self.test = test.groupby("object").head(PLACES_OF_EACH)
        train = pd.concat([facts[~held_out], cities[cities["object"].isin(self.countries)]])
        train = train[~train["subject"].isin(test["subject"])].drop_duplicates("subject")
        self.train = train.groupby("object").head(TRAINING_OF_EACH)
        self.gold, self.train_gold = (
            torch.tensor([self.countries.index(one) for one in table["object"]])
            for table in (self.test, self.train)
        )

    def is_known(self, place, country):
        rows = self.asker.typed(QUESTION, place).rows
        best = next_log_probs(self.model, rows).mean(0).argmax()
        is_copied = occurs(country, plain_words(place))
        return best.item() == self.tokens[self.countries.index(country)] and not is_copied

    def states(self, places, pooled):
        """[places, layers, hidden]: the method's own state, or else the last token's."""
        texts = [in_a_sentence(place).text.partition(place)[0] + place for place in places]
        if pooled:
            spans = [
                [(len(t) - len(place), len(t))] for t, place in zip(texts, places, strict=True)
            ]
            found = [one for [one] in mention_states(self.model, [*zip(texts, spans, strict=True)])]
        else:
            rows = [row_after(self.model.tokenizer, BEFORE_A_CLAIM, text)[0] for text in texts]
            found = [one[:, -1] for one in token_states(self.model, rows)]
        return torch.stack(found)[:, self.layers]

    def accuracy(self, scores):
        """By layer, from the countries' scores [places, layers, countries]."""
        return (scores.argmax(-1) == self.gold[:, None]).float().mean(0).tolist()

    def asked(self, rows_for, states):
        found = [next_log_probs(self.model, rows_for(one))[:, self.tokens] for one in states]
        return self.accuracy(torch.stack(found).unflatten(1, (2, -1)).mean(1))

    def pinned(self, states):
        directions = self.asker.calibrations[QUESTION].standardised(states, self.layers)
        return self.asker.pinned(QUESTION, "", directions).rows

    def patched_once(self, states):
        return [
            Row(row.prefix, row.tokens, Patch(PATCHED_LAYER, [len(row.tokens) - 2], state[None]))
            for row in question_rows(self.model, QUESTION, "x:")
            for state in states
        ]

    def lens(self, states):
        network = self.model.network
        return self.accuracy(network.lm_head(network.get_decoder().norm(states))[..., self.tokens])

    def probe(self, states, train):
        scores = []
        for layer in range(len(self.layers)):
            fitted = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
            fitted.fit(train[:, layer], self.train_gold)
            scores.append(torch.tensor(fitted.predict_proba(states[:, layer])))
        return self.accuracy(torch.stack(scores, dim=1))

    def erased(self, states, train, at_random):
        """Projects out the directions that part the countries' means, or as many random ones."""
        means = torch.stack([train[self.train_gold == n].mean(0) for n in range(COUNTRIES)], dim=1)
        differences = (means[:, 1:] - means[:, :1]).mT  # [layers, hidden, countries - 1]
        if at_random:
            differences = torch.randn(differences.shape, generator=torch.manual_seed(SEED))
        basis = torch.linalg.qr(differences).Q
        return states - torch.einsum("plh,lhd,lgd->plg", states - means.mean(1), basis, basis)

    def written(self, method):
        """The share of readings whose text names the right country, and none of the others."""
        settings = {"model": self.model, "method": method, "layers": self.layers}
        claims = [in_a_sentence(place) for place in self.test["subject"]]
        read = {one.claim: one.outputs[:-1] for one in open_method(settings, "").read(claims)}
        right = [
            [[c for c in self.countries if c in output.text] == [gold] for output in read[claim]]
            for claim, gold in zip(claims, self.test["object"], strict=True)
        ]
        return torch.tensor(right).float().mean(0).tolist()


@torch.inference_mode()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("facts", type=pd.read_csv)
    parser.add_argument("cities", type=pd.read_csv, help="more places to train on")
    parser.add_argument("--model", type=latentgraph.load_model, default=DEFAULT_MODEL)
    args = parser.parse_args()
    study, rows = Study(args.model, args.facts, args.cities), {}
    print(f"{len(study.test)} places to test, and {len(study.train)} to train: {study.countries}")
    for name, rows_for in {"entities": study.pinned, "one patch": study.patched_once}.items():
        states, train = (
            study.states(table["subject"].tolist(), pooled=name == "entities")
            for table in (study.test, study.train)
        )
        rows[name] = study.asked(rows_for, states)
        rows[f"{name}, erased"] = study.asked(rows_for, study.erased(states, train, False))
        rows[f"{name}, random"] = study.asked(rows_for, study.erased(states, train, True))
        if name == "entities":
            rows["probe"], rows["logit lens"] = study.probe(states, train), study.lens(states)
        print(pd.DataFrame(rows, study.layers).T.round(2).to_string(), flush=True)
    rows |= {method: study.written(method) for method in ("paper", "tokens")}
    table = pd.DataFrame(rows, study.layers).T
    print(table.assign(mean=table.mean(axis=1)).round(2).to_string())
    above = table.mean(axis=1) - 1 / COUNTRIES
    met = [
        check(
            "erased, against one patch",
            above["entities, erased"] / above["one patch, erased"],
            most=0.5,
        ),
        check(
            "change by random erasure",
            abs(above["entities, random"] - above["entities"]),
            most=0.03,
        ),
    ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
