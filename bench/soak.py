"""Twenty users on different patients, with a cache too small for them. Fails on any leak, error or growth.

Each chart holds a marker phrase. It must come back to its own user, and reach no other and no log.
"""

import asyncio
import json
import random
import statistics
import subprocess
import sys
import time
import urllib.request
from collections import Counter

from client import Json, Link
from servers import Running, Setup, serving

USERS = 20
LEAD = "The patient keeps a"
CONFIG = 'log = "trace"\nlimits.cache_megabytes = 40\n'
# Of the last third's memory over the middle third's.
MOST_GROWTH = 1.1
MARKERS = [f"zorb{chr(ord('a') + number)}quil" for number in range(USERS)]


def soak(setup: Setup, minutes: float = 5) -> Json:
    """In a copy of the workspace, since it signs notes."""
    workspace, config, log_file = (
        setup.scratch / name for name in ["soak", "soak.toml", "soak.log"]
    )
    subprocess.run(
        [setup.binary, "backup", str(workspace)], check=True, stdout=subprocess.DEVNULL
    )
    notewright = [setup.binary, "--workspace", str(workspace)]
    cases = setup.cases()[:USERS]
    notes = setup.scratch / "notes.jsonl"
    rows = [
        {
            "patient": marker,
            "date": "2020-01-01",
            "type": "Progress",
            "text": story(marker) * 3,
        }
        for marker in MARKERS
    ]
    notes.write_text("".join(json.dumps(row) + "\n" for row in rows))
    subprocess.run(
        [*notewright, "import", str(notes)], check=True, stdout=subprocess.DEVNULL
    )
    tokens = [
        subprocess.check_output(
            [*notewright, "token", "create", f"user-{number}"], text=True
        ).strip()
        for number in range(USERS)
    ]
    config.write_text(CONFIG)

    options = ["--workspace", str(workspace), "--config", str(config)]
    with (
        log_file.open("wb") as log,
        serving(lambda port: setup.ours(port) + options, log) as server,
    ):
        counts, megabytes = asyncio.run(run(server, tokens, cases, minutes * 60))
        request = urllib.request.Request(
            f"http://127.0.0.1:{server.port}/metrics",
            headers={"Authorization": f"Bearer {tokens[0]}"},
        )
        metrics = urllib.request.urlopen(request).read().decode()
    thirds = [
        statistics.median(
            megabytes[len(megabytes) * it // 3 : len(megabytes) * (it + 1) // 3]
        )
        for it in range(3)
    ]
    figures = {
        "minutes": minutes,
        **{
            name: counts[name]
            for name in ["requests", "own_markers", "foreign_markers"]
        },
        "markers_in_log_or_metrics": sum(
            marker in log_file.read_text() + metrics for marker in MARKERS
        ),
        "evictions": int(metrics.split("\nnotewright_evictions_total ")[1].split()[0]),
        "megabytes_by_third": thirds,
    }
    subprocess.run(
        [*notewright, "audit", "verify"], check=True, stdout=subprocess.DEVNULL
    )
    has_leak = figures["foreign_markers"] or figures["markers_in_log_or_metrics"]
    if (
        has_leak
        or not figures["own_markers"]
        or not figures["evictions"]
        or thirds[2] > thirds[1] * MOST_GROWTH
    ):
        sys.exit(f"the soak failed: {figures}")
    return figures


def story(marker: str) -> str:
    return f"{LEAD} {marker} at home.\n"


async def run(
    server: Running, tokens: list[str], cases: list[Json], seconds: float
) -> tuple[Counter[str], list[int]]:
    counts: Counter[str] = Counter()
    deadline, megabytes = time.monotonic() + seconds, []
    links = [await Link.open(server.port, token) for token in tokens]
    users = asyncio.gather(
        *(work(*user, counts, deadline) for user in zip(links, MARKERS, cases))
    )
    while not users.done():
        megabytes.append(server.megabytes("VmRSS"))
        await asyncio.wait([users], timeout=1)
    await users
    return counts, megabytes


async def work(
    link: Link, marker: str, case: Json, counts: Counter[str], deadline: float
) -> None:
    async def call(request: str, body: Json | None = None) -> Json:
        reply = await link.call(request, body)
        found = {it for it in MARKERS if it in json.dumps(reply)}
        counts.update(requests=1, foreign_markers=len(found - {marker}))
        counts.update(own_markers=request.endswith("complete") and marker in found)
        return reply

    choice, number = random.Random(marker), 0
    while time.monotonic() < deadline:
        number += 1
        draft = f"/v1/drafts/{MARKERS.index(marker)}-{number}"
        await call("POST /v1/patients/chart", {"patient": marker})
        opened = await call(
            "POST /v1/notes",
            {"note_type": "Progress", "patient": marker, "at": "2020-06-01"},
        )
        note, start = (
            f"/v1/notes/{opened['id']}",
            case["text"][: choice.randrange(100)] + "\n",
        )
        for revision, typed in enumerate(
            [LEAD[:9], LEAD, f"{LEAD} ", f"{LEAD} zorb", story(marker)]
        ):
            await call(f"POST {note}/complete", {"before": start + typed})
            await call(
                f"PUT {draft}",
                {
                    "patient": marker,
                    "note_type": "Progress",
                    "text": start + typed,
                    "revision": revision,
                },
            )
        action = choice.choice(["check", "surprise", "draft"])
        await call(f"POST {note}/{action}", {"text": start + story(marker)})
        await call("POST /v1/drafts/search")
        await call(
            f"POST {draft}/{choice.choice(['sign', 'delete'])}",
            {"revision": 5, "allow_blanks": True},
        )
        await call(f"DELETE {note}")
