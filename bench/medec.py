"""Runs a server's Check over MEDEC's validation texts, whose errors are of clinical reasoning.

The chart is empty, since the set has none. Ben Abacha et al. 2024, CC BY 4.0.
"""

import argparse
import csv
import json

from client import ask, data_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--port", type=int, required=True, help="of the server on 127.0.0.1"
    )
    parser.add_argument("--notes", type=int, help="use only the first so many texts")
    arguments = parser.parse_args()
    with data_file("medec/validation.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[: arguments.notes]
    erroneous: list[bool] = []
    correct: list[bool] = []
    for row in rows:
        text, sentence = row["Text"], row["Error Sentence"].strip()
        findings = ask(arguments.port, "Progress", {}, "check", {"text": text})[
            "findings"
        ]
        if row["Error Flag"] == "1":
            start = text.index(sentence)
            end = start + len(sentence)
            erroneous.append(
                any(it["start"] < end and start < it["end"] for it in findings)
            )
        else:
            correct.append(bool(findings))
    report = {
        "erroneous_texts": len(erroneous),
        "with_a_finding_in_the_erroneous_sentence": share(erroneous),
        "correct_texts": len(correct),
        "with_any_finding": share(correct),
    }
    print(json.dumps(report))


def share(outcomes: list[bool]) -> float | None:
    return round(sum(outcomes) / len(outcomes), 3) if outcomes else None


if __name__ == "__main__":
    main()
