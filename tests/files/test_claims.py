import gzip
import json
import random

import openpyxl
import pandas as pd
import pytest

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.files import rows
from latentgraph.files.claims import claim_rows, claims_from, read_claims, select
from latentgraph.truth.sets import read_sets

A, B = "Zoë won a race.", "Bonn is big."
CLEAN = [(A, True), (B, False)]
OBJECTS = [{"claim": A, "label": True}, {"claim": B, "label": False}]
LINES = "\n".join(map(json.dumps, OBJECTS))


def pairs(claims):
    return [(claim.text, claim.gold) for claim in claims]


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"\ufeffclaim,label\r\n{A},true\r\n{B},false\r\n"),
        ("a.CSV", f"Our claims\n\n ID ; STATEMENT ; Label \n7;{A};1\n;;\n8;{B};0.0\n"),
        ("a.csv", f'label,text\nSupported,"Zoë won\na race."\nREFUTES, "{B}"'),
        ("a.tsv", f"{A}\tSUPPORTS\n{B}\tREFUTES\n"),
        ("a.tsv", f"17\t1\t{A}\n18\t0\t{B}\n"),
        ("a.jsonl", LINES + "\n\n" + LINES),
        ("a.json", LINES),
        ("a.tsv", f'claim\tlabel\n"Zoë won\ta race."\t1\n{B}\t0\n'),
        ("a.csv", f",claim,label,source\n0,{A},True,text\n1,{B},False,tweet\n"),
        ("a.csv", f"Claims\nSaved,today\nid,claim,label,note\n1,{A},1\n2,{B},0\n"),
        ("a.tsv", f'claim\tlabel\n"Zoë won\na race."\t1\n"{B}"\t0\n'),
        ("a.csv", f"claim,label\n{A},SUPPORTED\n{B},NOT_SUPPORTED\n"),
        ("a.json", json.dumps(OBJECTS, indent=1)),
        ("a.json", json.dumps({"claims": OBJECTS})),
    ],
)
def test_forms_of_one_file(file, name, content):
    assert pairs(read_claims(file(name, content))) == CLEAN
    assert pairs(read_claims(file(f"{name}.gz", gzip.compress(content.encode())))) == CLEAN


def test_parquet_and_excel(tmp_path):
    pd.DataFrame(OBJECTS).to_parquet(tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["A title"], [], ["Claim", "Label"], *CLEAN):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    for name in ("a.parquet", "a.xlsx"):
        assert pairs(read_claims(tmp_path / name)) == CLEAN


def test_quotes_commas_and_named_columns(file):
    text = '"Heroes" is a song, I think.'
    assert pairs(read_claims(file("a.txt", f"{text}\n\n{B}\n"))) == [(text, None), (B, None)]
    assert pairs(read_claims(file("a.tsv", f"claim\tlabel\n{text}\t1\n"))) == [(text, True)]
    path = file("a.csv", f"n,Satz,wahr\n5,{A},yes\n")
    found = read_claims(path, text_column="satz", label_column="wahr", id_column="n")
    assert found == [Claim(A, True, "5", "yes")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", f"claim,label\n\n{A},mostly true\n", "row 3: Unknown label 'mostly true'"),
        ("a.csv", f"claim,label\n{A},-1\n", "row 2: Unknown label"),
        ("a.csv", f"claim,label\n{A},1\n{B},0\nIt is.,2\n", "row 4: Unknown label"),
        ("a.csv", "claim,label\nYes, it is.,1\n", "row 2: more cells"),
        ("a.csv", f'claim,label\n"{A},1\n{B},0\n', "row 2: .*quotes"),
        ("a.csv", "claim,label\n,1\n", "row 2: The claim is empty"),
        ("a.csv", f"Satz,wahr\n{A},1\n", "--text-column"),
        ("a.csv", "claim,label\n", "holds no claims"),
        ("a.csv", f"claim\n{A}".encode("cp1252"), "not UTF-8"),
        ("a.jsonl", LINES + '\n{"claim": ', "row 3: not valid JSON"),
        ("a.json", "[" * 10_000, "row 1: not valid JSON"),
        ("a.txt", "a" * 2001, "row 1: .* limit is 2,000"),
        ("a.txt", f"{A}\t1", "looks like a table"),
        ("a.xlsx", "no", "not a readable Excel"),
        ("a.parquet", "no", "not a readable Parquet"),
        ("a.csv", f"Satz\n{A}\n", "row 1: Is 'Satz' a header"),
        ("a.csv", f"claim,claim_label\n{A},0\n", "row 2: claim_label holds class numbers"),
        ("a.csv", f"claim,label\n{A},1\nTotal,1\n", "row 3: this is a row of totals"),
        ("a.pdf", "no", "cannot read .pdf"),
        ("a.csv.gz", "claim", "not a whole gzip"),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)[:-12], "not a whole gzip"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_file_row_and_cause(file, name, content, message):
    with pytest.raises(LatentGraphError, match=f"{name}.*{message}"):
        read_claims(file(name, content))


def test_a_data_row_is_never_the_header(file):
    for first, second in [("", "text"), ("text", "video"), ("statement", "a speech")]:
        path = file("a.csv", f"{A},1,{first}\n{B},0,{second}\n")
        assert pairs(read_claims(path, text_column="1", label_column="2")) == CLEAN
    assert pairs(read_claims(file("a.tsv", f"{A}\t1\ttext\n{B}\t0\tvideo\n"))) == CLEAN
    with pytest.raises(LatentGraphError, match="Cannot tell which columns"):
        read_claims(file("a.csv", f"{A},text\n{B},video\n"))


def test_a_header_may_have_long_names(file):
    long = "Who was the first to say this"
    assert pairs(read_claims(file("a.csv", f"text,label,{long}\n{A},1,a\n{B},0,b\n"))) == CLEAN
    assert read_claims(file("a.csv", f"text,y,said by\n{A},1,a\n")) == [Claim(A)]
    assert read_claims(file("a.csv", f"text,{long}\n{A},a\n"), text_column="text") == [Claim(A)]


def test_stray_quotes_never_merge_rows_in_silence(file, caplog):
    texts = ['"Heroes is an album', B, 'He sang Heroes"']
    for header, row in [("claim,label\n", "{},true\n"), ("", "0;{}\n")]:
        path = file("a.csv", header + "".join(map(row.format, texts)))
        for no_labels in (False, True):
            with pytest.raises(LatentGraphError, match="Quotes join 3 lines"):
                read_claims(path, no_labels=no_labels)
    read_claims(file("a.csv", 'claim,label\n"Zoë won\na race.",1\n'))
    assert not caplog.text
    for name in ("a.csv", "a.tsv"):  # in one column, it may as well be one claim of three lines
        read_claims(file(name, "\n".join(["claim", A, *texts])))
        assert f"{name}: quotes join several lines into one claim" in caplog.text


def test_stray_quotes_in_a_tsv_merge_no_rows(file):
    chance = random.Random(0)
    for _ in range(100):
        texts = [chance.choice(['"{}', '{}"', "{}", '"A" {}']).format(f"No. {n}") for n in range(4)]
        path = file("a.tsv", "claim\tlabel\n" + "".join(f"{text}\ttrue\n" for text in texts))
        assert pairs(read_claims(path)) == [(text, True) for text in texts]


def test_averitecs_verdicts(file):
    labels = ["Supported", "Refuted", "Not Enough Evidence", "Conflicting Evidence/Cherrypicking"]
    path = file("a.json", json.dumps([{"claim": f"It is {x}.", "label": x} for x in labels]))
    assert [claim.gold for claim in read_claims(path)] == [True, False, None, None]


def test_liar_and_its_grades(file):
    grades = ["true", "half-true", "pants-fire", "mostly-true", "half-true", "false"]
    texts = ['"Says a, text, b', "It is.", 'It "is"', "One more.", "Two more.", "Three more."]
    lines = [
        "\t".join([f"{n}.json", grade, text, "jobs,taxes", *"abcd", *"01234", "statement" * n])
        for n, (grade, text) in enumerate(zip(grades, texts, strict=True))
    ]
    path = file("train.tsv", "\n".join(lines))
    with pytest.raises(
        LatentGraphError, match=r"row 2: .* 'half-true', 'pants-fire', 'mostly-true'"
    ):
        read_claims(path)
    expected = list(zip(texts, [True, None, False, True, None, False], strict=True))
    as_text = "Mostly True=true, half-true=none,pants-fire=false"
    for label_map in (as_text, {"mostly-true": True, "half-true": None, "pants-fire": False}):
        assert pairs(read_claims(path, label_map=label_map)) == expected
    assert len(read_sets(path, label_map=as_text)["train"]) == 4
    assert read_claims(path, no_labels=True)[1] == Claim("It is.", None, "1.json", None)


def test_a_label_map_overrides_and_is_checked(file):
    path = file("a.csv", f"claim,claim_label\n{A},0\n{B},1\n")
    assert pairs(read_claims(path, label_map={0: True, 1: False})) == CLEAN
    for label_map, message in {
        "0=true": "class numbers",
        "0": "Cannot read the label map",
        "0=maybe": "true, false or none",
        "0=true,0=false": "two meanings",
    }.items():
        with pytest.raises(LatentGraphError, match=message):
            read_claims(path, label_map=label_map)


def test_labels_given_in_python_are_read_like_a_files():
    assert pairs(claims_from([Claim(A, 1), Claim(B, "false")])) == CLEAN


def test_size_limits(file, monkeypatch):
    monkeypatch.setattr(rows, "MOST_ROWS", 1)
    with pytest.raises(LatentGraphError, match="more than 1 rows"):
        read_claims(file("a.jsonl", LINES))
    path = file("big.csv", "")
    with path.open("wb") as sparse:
        sparse.truncate(rows.MOST_BYTES + 1)
    with pytest.raises(LatentGraphError, match="256 MiB"):
        read_claims(path)


def test_repeats(file, caplog):
    path = file("a.csv", f"claim,label\n{A},1\n{B},\n{A},NOT ENOUGH INFO\n{B},0\n")
    assert pairs(read_claims(path)) == [(A, None), (B, False)]
    assert "disagree: 1" in caplog.text
    assert len(claim_rows(path)) == 4
    assert pairs(claims_from([f" {A}\n", Claim(A, True), B])) == [(A, True), (B, None)]


def test_selection():
    claims = [Claim("x" * length, gold) for length in range(1, 130) for gold in (False, None)]
    chosen = select(claims, paper_selection=True)
    assert [len(claim.text) for claim in chosen] == list(range(35, 121))
    small, large = (select(chosen, sample=size, seed=3) for size in (5, 20))
    assert small == large[:5] == select(chosen[::-1], sample=20, seed=3, limit=5)
    assert small != select(chosen, sample=5, seed=4)


@pytest.mark.shared_data
@pytest.mark.parametrize(
    ("name", "label"), [("fever.jsonl", "label"), ("climate-fever.jsonl", "claim_label")]
)
def test_published_files(shared, name, label):
    labels = {}
    for row in map(json.loads, (shared / name).read_bytes().splitlines()):
        labels.setdefault(" ".join(row["claim"].split()), set()).add(row[label])
    gold = {"SUPPORTS": True, "REFUTES": False}
    expected = [gold.get(found.pop()) if len(found) == 1 else None for found in labels.values()]
    assert [claim.gold for claim in read_claims(shared / name)] == expected
