"""Cases from Synthea's bundles, which a workspace has imported."""

import base64
import gzip
import json
import subprocess
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from client import Json

WORD = 2**64


def last_notes(
    folder: Path, notewright: list[str], is_wanted: Callable[[str], bool] = bool
) -> Iterator[Json]:
    """Each wanted patient's last note, with the chart a second before its visit."""
    for path in sorted(folder.rglob("*.json.gz"), key=lambda path: path.name):
        entries = json.loads(gzip.decompress(path.read_bytes()))["entry"]
        notes = [
            it["resource"]
            for it in entries
            if it["resource"]["resourceType"] == "DocumentReference"
        ]
        if not notes:
            continue
        note = max(notes, key=start_of)
        patient = note["subject"]["reference"].removeprefix("urn:uuid:")
        if is_wanted(patient):
            at = (start_of(note) - timedelta(seconds=1)).isoformat()
            chart = subprocess.check_output(
                [*notewright, "chart", patient, "--at", at, "--json"]
            )
            yield {
                "note_type": note["type"]["coding"][0]["display"],
                "chart": json.loads(chart),
                "text": base64.b64decode(note["content"][0]["attachment"]["data"])
                .decode()
                .strip(),
            }


def start_of(note: Json) -> datetime:
    return datetime.fromisoformat(note["context"]["period"]["start"])


def is_test_patient(patient: str) -> bool:
    """As crates/eval/src/split.rs has it, for seed 0."""
    state = mix(0)
    for byte in patient.encode():
        state = mix(state ^ byte)
    return state % 10 == 0


def mix(state: int) -> int:
    state = (state + 0x9E3779B97F4A7C15) % WORD
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % WORD
    state = (state ^ state >> 27) * 0x94D049BB133111EB % WORD
    return state ^ state >> 31
