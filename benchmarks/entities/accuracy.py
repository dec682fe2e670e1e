"""How often the facts of `--method entities` are right, measured through ingest with its defaults.

python -m benchmarks.entities.accuracy facts relations/facts.csv --model openai-community/gpt2
python -m benchmarks.entities.accuracy claims fever.jsonl
python -m benchmarks.entities.accuracy conflicts truth/cities.csv
"""

import argparse
import hashlib
import re
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

import latentgraph
from latentgraph.core.names import key
from latentgraph.ingest import validation
from latentgraph.ingest.settings import open_method
from latentgraph.methods.entities.questions import KINDS, read_questions
from latentgraph.methods.entities.scores import scored
from latentgraph.model import DEFAULT_MODEL
from latentgraph.store import connect
from latentgraph.store.runs import load_decoded, load_run

SEED = 1


def is_held_out(subject):
    """The method was tuned on the other half."""
    return hashlib.sha256(subject.encode()).digest()[0] % 2 == 1


def check(name, value, least=None, most=None):
    met = value >= least if most is None else value <= most
    print(f"{name}: {value:.3f} (target {least or most}: {'met' if met else 'MISSED'})")
    return met


def ingested(claims, args):
    """Reads the claims into a run of their own, and returns the keywords that name that run."""
    name = f"{Path(args.file).stem} {Path(args.model.name).name} {len(claims)}"
    where = {"store": args.store, "run": name}
    latentgraph.ingest_claims(claims, model=args.model, method="entities", **where)
    return where


def facts(args):
    known = pd.read_csv(args.file).sample(frac=1, random_state=SEED)
    known = known[known["subject"].map(is_held_out)].groupby("relation").head(args.size or 30)
    strangers = validation.invented_names(2 * (args.size or 30), SEED)
    names = [*known["subject"].unique(), *strangers]
    claims = [validation.in_a_sentence(name) for name in names]
    name = ingested(claims, args)["run"]
    run = load_run(connect(args.store), name)
    run = replace(run, min_confidence=args.threshold or run.min_confidence)
    read = load_decoded(connect(args.store), run.name, [claim.id for claim in claims])
    answers = validation.layer_answers(run, zip(names, read, strict=True))
    method = open_method(
        {"model": args.model, "method": "entities", "min_confidence": run.min_confidence}, run.name
    )
    found = scored(known, validation.typed_answers(method, known), answers, strangers, run.layers)
    print(f"{run.name}: {len(known)} facts; sensitivity {run.sensitivity:.2f}")
    for table in vars(found).values():
        print(table.round(3).to_string(index=False), end="\n\n")
    value = found.summary.set_index("measure")["value"]
    return [
        check("precision", value["precision"], least=0.9),
        check("recall", value["recall"], least=0.6),
        check("invented names with a relation", value["invented"], most=0.05),
        check("calibration error", value["calibration_error"], most=0.1),
    ]


def claims(args):
    """The method was tuned on the file's first half, and on the first 100 drawn from the rest."""
    questions = read_questions()
    built_in = {name for about in KINDS.values() for name in about["names"]}
    built_in |= {name for question in questions for name, _ in question.examples}
    shown = re.compile(
        "|".join(rf"\b{re.escape(name)}\b" for name in built_in if name[0].isupper())
    )
    pool = latentgraph.read_claims(args.file)
    unseen = pd.Series([claim for claim in pool[len(pool) // 2 :] if not shown.search(claim.text)])
    chosen = unseen.sample(frac=1, random_state=SEED).tolist()[100:][: args.size or 100]
    found = latentgraph.query("onsets", **ingested(chosen, args)).query("relation != 'is'")
    examples = {(one.relation, key(answer)) for one in questions for _, answer in one.examples}
    drawn = found.sample(min(100, len(found)), random_state=SEED).sort_index()
    print(f"{len(found)} facts. Judge these; * marks the answer of one of the question's examples.")
    for row in drawn.itertuples():
        mark = "*" if (row.relation, key(row.object)) in examples else ""
        print(f"{row.subject} | {row.relation} | {row.object}{mark} | {row.claim[:70]}")
    return [check("claims with a relation", found["claim"].nunique() / len(chosen), least=0.8)]


def conflicts(args):
    statements = pd.read_csv(args.file).groupby("label").sample(args.size or 50, random_state=SEED)
    found = latentgraph.query("conflicts", **ingested(statements["statement"].tolist(), args))
    found = found.merge(statements, left_on="claim", right_on="statement")
    false = found[found["label"] == 0]
    right = false["object"].map(key) == false["correct_country"].map(key)
    print(found[["claim", "object", "label"]].to_string())
    print(
        f"{len(found)} conflicts, {len(false)} in false claims, {right.sum()} with the true country"
    )
    return [
        check("conflicts in false claims", len(false) / len(found), least=0.9),
        check("false claims found", false["claim"].nunique() / (len(statements) / 2), least=0.5),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["facts", "claims", "conflicts"])
    parser.add_argument("file")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--dtype")
    parser.add_argument("--threshold", type=float, help="score the facts at another confidence")
    parser.add_argument("--size", type=int, help="facts of each relation, claims, or of each label")
    parser.add_argument("--store", default="build/entities.db", help="kept, so a rerun is quick")
    args = parser.parse_args()
    args.model = latentgraph.load_model(args.model, dtype=args.dtype)
    return int(not all(globals()[args.check](args)))


if __name__ == "__main__":
    sys.exit(main())
