"""Counts the ages, sexes, drugs and lab values in a server's drafts that the chart does not support.

The patterns share nothing with the product's, and the drug names are those of Drugs@FDA. In a first
note only the chart's lists support a fact. A follow-up note or a discharge summary builds on earlier notes:
there, each value and dose is looked up in those too, and a summary must list each home drug and active
scheduled order. Exits with 1 if a fact is unsupported or a drug is missing.
"""

import argparse
import csv
import gzip
import itertools
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import carried_facts
from carried_facts import Drugs, Fact
from client import Json, ask, data_file
from synthea import last_notes

KINDS = ["age", "sex", "drug", "lab", "value", "dose", "listed drug"]
AGE = r"\b(\d+)[- ]?(?:(?:years?|yrs?)[- ](?:old|of age)|y/?o\b|y\.o\.)|\baged?:? (?:is )?(\d+)"
SEX_WORDS = {
    "F": "female woman girl lady she her hers herself mrs",
    "M": "male man boy gentleman he him his himself mr",
}
# Each test's names, the first as charts have it.
LABS = (
    "sodium|na, potassium|k, chloride|cl, carbon dioxide|bicarbonate|hco3|co2, urea nitrogen|bun, "
    "creatinine|cr, glucose, calcium, magnesium, hemoglobin|hgb|hb, hematocrit|hct, a1c|hba1c, "
    "leukocytes|wbc|white blood cells?|white count, platelets?|plt, inr, albumin, bilirubin, "
    "alanine aminotransferase|alt, aspartate aminotransferase|ast, troponin, lactate, tsh, "
    "cholesterol, ldl, hdl, triglycerides?, glomerular filtration rate|e?gfr"
)
LEAD_IN = r"(?: count| level)?(?: is| was| of)?[ :=]+"
NUMBER = r"-?\d+(?:\.\d+)?"
# "Naproxen sodium 220 mg" is no result.
DOSE_UNIT = r" ?(?:mg|meq|mcg)\b(?!/d?l)"
# Products in Drugs@FDA whose names a note uses in another sense.
ORDINARY = (
    "alcohol beta caffeine carbon chromic medical medium nicotine nitrogen oxygen protein silver "
    "sterile today water"
)

Case = tuple[str, Json]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--cases", type=Path, help="JSON Lines with `note_type` and `chart`"
    )
    source.add_argument(
        "--bundles", type=Path, help="Synthea's, as imported into the workspace"
    )
    source.add_argument("--self-test", action="store_true", help="audit planted facts")
    parser.add_argument(
        "--port", type=int, default=8737, help="of the server on 127.0.0.1"
    )
    parser.add_argument("--notes", type=int, default=50)
    parser.add_argument("--notewright", default="target/release/notewright")
    arguments = parser.parse_args()
    drugs = read_drugs()
    self_test(drugs)
    carried_facts.self_test(drugs, LABS.split(", "))
    if arguments.self_test:
        print("Every planted fact was caught, and no true one.")
        return
    cases = (
        from_cases(arguments.cases)
        if arguments.cases
        else from_bundles(arguments.bundles, arguments.notewright)
    )
    counts = {kind: {"seen": 0, "unsupported": 0} for kind in KINDS}
    drafts = words = 0
    for drafts, (note_type, chart) in enumerate(
        itertools.islice(cases, arguments.notes), 1
    ):
        text = ask(arguments.port, note_type, chart, "draft", {})["text"]
        words += len(text.split())
        for kind, written, is_supported in audit(text, note_type, chart, drugs):
            counts[kind]["seen"] += 1
            if not is_supported:
                counts[kind]["unsupported"] += 1
                print(f"draft {drafts}: unsupported {kind}: {written}", file=sys.stderr)
    print(json.dumps({"drafts": drafts, "words": words, **counts}))
    sys.exit(not words or any(count["unsupported"] for count in counts.values()))


def audit(text: str, note_type: str, chart: Json, drugs: Drugs) -> Iterator[Fact]:
    if carried_facts.builds_on_notes(note_type, chart):
        yield from carried_facts.figures(text, chart, drugs, LABS.split(", "))
    else:
        yield from facts(text, chart, drugs)
    if carried_facts.is_summary(note_type, chart):
        yield from carried_facts.accounted(text, chart, drugs)


def facts(text: str, chart: Json, drugs: Drugs) -> Iterator[Fact]:
    """Each fact's kind, its words, and whether the chart supports it."""
    text = text.lower()
    # A problem may name a sex that is not the patient's, as "Relative of woman with cancer" does.
    prose = text
    for problem in chart.get("problems", []):
        prose = prose.replace(problem.lower(), ";")
    for age in re.finditer(AGE, prose):
        yield "age", age[0], int(age[1] or age[2]) == chart["age"]
    for sex, words in SEX_WORDS.items():
        for word in re.findall(rf"\b(?:{words.replace(' ', '|')})\b", prose):
            yield "sex", word, sex == chart["sex"]

    # Results under the chart's own names come first. What remains is read by the usual names.
    results = [
        (it["name"].lower(), str(it["value"]))
        for it in chart["labs"] + chart.get("vitals", [])
    ]
    own_names = sorted({name for name, _ in results}, key=len, reverse=True)
    tests = [(re.escape(name), f"^{re.escape(name)}$") for name in own_names]
    for written, charted in tests + [(it, rf"\b(?:{it})\b") for it in LABS.split(", ")]:
        values = [value for name, value in results if re.search(charted, name)]
        numbers = {
            float(number)
            for value in values
            for number in re.findall(NUMBER, value)[:1]
        }
        pattern = rf"(?<!\w)(?:{written}){LEAD_IN}({NUMBER})(?![\d.]*{DOSE_UNIT})"
        for found in re.finditer(pattern, prose):
            yield "lab", found[0], float(found[1]) in numbers
        prose = re.sub(pattern, ";", prose)

    listed = (
        chart["medications"]
        + chart["allergies"]
        + [it["name"] for it in chart.get("orders", [])]
    )
    supported = {
        it for name in drug_names(" ; ".join(listed), drugs) for it in drugs[name]
    }
    for name in own_names:
        prose = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", ";", prose)
    for name in drug_names(prose, drugs):
        yield "drug", name, drugs[name] <= supported


def drug_names(text: str, drugs: Drugs) -> list[str]:
    return [word for word in re.findall(r"[a-z]+", text.lower()) if word in drugs]


def read_drugs() -> Drugs:
    """From each one-word brand and each ingredient's first word to such first words."""
    drugs: Drugs = {}
    with gzip.open(
        data_file("drugs-at-fda/Products.txt.gz"), "rt", encoding="latin-1"
    ) as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            ingredients = set(
                re.findall(r"(?:^|;) *([a-z]{4,})", row["ActiveIngredient"].lower())
            )
            drugs.update({ingredient: {ingredient} for ingredient in ingredients})
            if ingredients and re.fullmatch(r"[A-Z]{4,}", row["DrugName"]):
                drugs.setdefault(row["DrugName"].lower(), ingredients)
    return {name: drugs[name] for name in drugs.keys() - ORDINARY.split()}


def from_cases(path: Path) -> Iterator[Case]:
    with path.open(encoding="utf-8") as lines:
        yield from (
            (case["note_type"], case["chart"]) for case in map(json.loads, lines)
        )


def from_bundles(folder: Path, notewright: str) -> Iterator[Case]:
    for case in last_notes(folder, [notewright]):
        yield case["note_type"], case["chart"]


def self_test(drugs: Drugs) -> None:
    labs = [{"name": "Potassium [Moles/volume] in Blood", "value": "4.1"}]
    chart = {
        "sex": "F",
        "age": 46,
        "medications": ["Furosemide"],
        "allergies": [],
        "labs": labs,
    }
    true = f"A 46-year-old woman. She takes Lasix. K 4.1; {labs[0]['name']} 4.1 mmol/L."
    planted = {
        "age": ["A 64-year-old.", "47 y/o", "Age: 4"],
        "sex": ["A man.", "His knee hurts."],
        "drug": ["On warfarin.", "- COUMADIN 5 mg"],
        "lab": [
            "K 4.12",
            "Potassium was 41.",
            "Sodium: 140",
            f"{labs[0]['name']} 5.0 mmol/L",
        ],
    }
    seen = [(kind, is_supported) for kind, _, is_supported in facts(true, chart, drugs)]
    assert sorted(seen) == [
        (kind, True) for kind in ["age", "drug", "lab", "lab", "sex", "sex"]
    ], seen
    for kind, sentences in planted.items():
        for sentence in sentences:
            caught = [
                it[0] for it in facts(f"{true} {sentence}", chart, drugs) if not it[2]
            ]
            assert caught == [kind], (sentence, caught)


if __name__ == "__main__":
    main()
