"""What the assistant saves a typist and finds in a note, by the measuring scripts."""

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from client import Json
from servers import Setup, serving
from synthea import is_test_patient, last_notes

TYPISTS = 16
WARD = "ward/notes.jsonl"
FOLLOW_UPS = "deepphe/follow-ups.jsonl"


def typing(setup: Setup, notes: int = 24) -> Json:
    return beside_peer(
        setup, ["p95_ms"], "typist.py", "mtsamples/valid.jsonl", "--notes", str(notes)
    )


def other_site(setup: Setup, notes: int = 10) -> Json:
    return beside_peer(
        setup, ["p95_ms"], "typist.py", "aci-bench/cases.jsonl", "--notes", str(notes)
    )


def checking(setup: Setup, notes: int = 24) -> Json:
    return beside_peer(
        setup,
        ["words_per_s"],
        "proofread.py",
        "mtsamples/valid.jsonl",
        os.devnull,
        "--notes",
        str(notes),
    )


def jumping(setup: Setup, notes: int = 4) -> Json:
    figures = ["open_ms", "p99_ms", "longest_ms"]
    return beside_peer(setup, figures, "jumper.py", WARD, "--notes", str(notes))


def ward(setup: Setup, notes: int = 12) -> Json:
    return measure(setup, setup.ours, "typist.py", WARD, "--notes", str(notes))


def follow_ups(setup: Setup) -> Json:
    return measure(setup, setup.ours, "typist.py", FOLLOW_UPS)


def revising(setup: Setup) -> Json:
    return {
        cases: measure(setup, setup.ours, "reviser.py", cases)
        for cases in [WARD, FOLLOW_UPS]
    }


def rounds(setup: Setup) -> Json:
    return measure(setup, setup.ours, "rounds.py", "ward")


def all_notes(setup: Setup) -> Json:
    return retype_together(setup, setup.cases())


def history(setup: Setup) -> Json:
    """Synthea's test patients, whose other notes the served workspace has never seen."""
    bundles = setup.data / "synthea-bundles"
    notewright = [setup.binary, "--workspace", str(setup.scratch / "synthea")]
    subprocess.run(
        [*notewright, "import", str(bundles)], check=True, stdout=subprocess.DEVNULL
    )
    cases = list(last_notes(bundles, notewright, is_test_patient))
    with_notes = retype_together(setup, cases)
    without = retype_together(
        setup, [case | {"chart": case["chart"] | {"notes": []}} for case in cases]
    )
    return {
        "with": with_notes,
        "without": without,
        "points": round(100 * (with_notes["saved"] - without["saved"]), 1),
    }


def measure(
    setup: Setup,
    command: Callable[[int], list[str]],
    script: str,
    cases: str,
    *options: str,
) -> Json:
    with serving(command) as server:
        tool = setup.tool(
            script, str(setup.data / cases), *options, "--port", str(server.port)
        )
        return dict(json.loads(subprocess.check_output(tool))) | {
            "peak_mb": server.megabytes()
        }


def beside_peer(
    setup: Setup, figures: list[str], script: str, cases: str, *options: str
) -> Json:
    ours, peer = (
        measure(setup, command, script, cases, *options)
        for command in [setup.ours, setup.peer]
    )
    ratios = {
        f"{figure}_ratio": round(ours[figure] / peer[figure], 2) for figure in figures
    }
    return {"ours": ours, "peer": peer} | ratios


def retype_together(setup: Setup, cases: list[Json]) -> Json:
    """Several typists share the notes. That changes the waits, and no suggestion."""

    def share(number: int) -> Path:
        path = setup.scratch / f"cases-{number}.jsonl"
        path.write_text(
            "".join(json.dumps(case) + "\n" for case in cases[number::TYPISTS])
        )
        return path

    with serving(setup.ours) as server:
        typists = [
            subprocess.Popen(
                setup.tool("typist.py", str(share(number)), "--port", str(server.port)),
                stdout=subprocess.PIPE,
            )
            for number in range(min(TYPISTS, len(cases)))
        ]
        results = [json.loads(typist.communicate()[0]) for typist in typists]
    keystrokes = [it["characters"] * (1 - it["saved"]) for it in results]
    shown = [count * it["coverage"] for count, it in zip(keystrokes, results)]
    return {
        "notes": len(cases),
        "saved": round(
            1 - sum(keystrokes) / sum(it["characters"] for it in results), 4
        ),
        "precision": round(
            sum(count * it["precision"] for count, it in zip(shown, results))
            / sum(shown),
            4,
        ),
    }
