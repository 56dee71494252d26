"""How time and memory grow with ten times the note, the chart and the number of drugs."""

import re
import time
from pathlib import Path

from client import Json, Server
from servers import Setup, serving

DRUGS = Path(__file__).parent.parent / "crates/chart/data/drugs.txt"
USUAL_DRUGS = 10
KEYSTROKES = 40


def tenfold(setup: Setup) -> Json:
    notes = [
        it for it in setup.cases("ward/notes.jsonl") if it["note_type"] == "Progress"
    ]
    figures = {}
    for action in ["check", "complete", "draft"]:
        (seconds, megabytes), (more_seconds, more_megabytes) = (
            cost(setup, enlarged(notes, times), action) for times in [1, 10]
        )
        figures[action] = {
            "seconds": round(seconds, 3),
            "time_ratio": round(more_seconds / seconds, 1),
            "peak_mb": megabytes,
            "memory_ratio": round(more_megabytes / megabytes, 1),
        }
    return figures


def enlarged(notes: list[Json], times: int) -> Json:
    """The note names the added drugs. One in five is not ordered, which gives the model work."""
    case = notes[0]
    names = re.findall(r"^([a-z]+):", DRUGS.read_text(), re.MULTILINE)
    drugs = names[::7][: USUAL_DRUGS * times]
    ordered = [drug for number, drug in enumerate(drugs) if number % 5]
    chart = {
        key: [row for row in rows for _ in range(times)]
        for key, rows in case["chart"].items()
        if key in ["labs", "vitals", "microbiology", "notes"]
    }
    order = {"dose": "10 mg", "route": "PO", "frequency": "daily"}
    chart["orders"] = case["chart"]["orders"] + [order | {"name": it} for it in ordered]
    plan = "".join(f"\n- Continue {drug} 10 mg daily." for drug in drugs)
    # Different notes, since the model does not judge a word that is repeated.
    text = "\n\n".join(it["text"] for it in notes[:times]) + plan
    return case | {"chart": case["chart"] | chart, "text": text}


def cost(setup: Setup, case: Json, action: str) -> tuple[float, int]:
    """From the note's opening on, on a new server: the seconds, and its peak memory."""
    text = case["text"]
    requests: dict[str, list[Json]] = {
        "check": [{"text": text}],
        "complete": [{"before": text[:-left]} for left in range(KEYSTROKES, 0, -1)],
        "draft": [{"before": ""}],
    }
    with serving(setup.ours) as server:
        start = time.perf_counter()
        with Server(server.port).note(case) as ask:
            for body in requests[action]:
                ask(action, **body)
        return time.perf_counter() - start, server.megabytes()
