"""Prints the loss that `transformers` finds for each model on held-out notes, in nats per token.

It shares no code with training, so it also checks that a tuned model's folder loads elsewhere.
"""

import argparse
import itertools
import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

TOKENS = 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a JSON Lines file of cases")
    parser.add_argument("models", nargs="+", help="checkpoints' folders")
    parser.add_argument("--notes", type=int, default=32)
    arguments = parser.parse_args()
    with arguments.cases.open(encoding="utf-8") as lines:
        cases = [json.loads(line) for line in itertools.islice(lines, arguments.notes)]
    for folder in arguments.models:
        print(f"{mean_loss(folder, cases):.3f} {folder}", flush=True)


def mean_loss(folder: str, cases: list[dict[str, Any]]) -> float:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    losses: list[float] = []
    for case in cases:
        prompt = context(case)
        encoded = tokenizer.backend_tokenizer.encode(
            prompt + case["text"], add_special_tokens=False
        )
        start = sum(end <= len(prompt) for _, end in encoded.offsets)
        tokens = torch.tensor(
            [model.config.bos_token_id, *encoded.ids[: start + TOKENS]]
        )
        with torch.inference_mode():
            logits = model(tokens[None, :-1]).logits[0, start:]
        losses += torch.nn.functional.cross_entropy(
            logits, tokens[start + 1 :], reduction="none"
        ).tolist()
    return sum(losses) / len(losses)


def context(case: dict[str, Any]) -> str:
    """As Notewright writes a short chart."""
    chart, note_type = case["chart"], case["note_type"]
    sex = {"F": "female", "M": "male"}.get(chart["sex"])
    person = (
        sex if chart["age"] is None else f"{chart['age']}-year-old {sex or 'patient'}"
    )
    lists = {
        "Patient": person,
        "Medications": ", ".join(chart["medications"]),
        "Labs": ", ".join(
            f"{lab['name']} {lab['value']}" for lab in reversed(chart["labs"])
        ),
    }
    facts = "".join(f"{title}: {items}.\n" for title, items in lists.items() if items)
    suffix = "" if note_type.lower().endswith("note") else " note"
    return f"{facts}\n{note_type}{suffix}.\n\n"


if __name__ == "__main__":
    main()
