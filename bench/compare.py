"""Runs each comparison beside its peer, and prints a line of JSON with its figures and ratios. Linux only.

`cargo xtask bench` builds the program and runs this. docs/benchmarks.md says where the data come from.
"""

import argparse
import importlib
import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from servers import MODEL, Setup

SHARED = Path(__file__).resolve().parent.parent.parent / "shared"
# Each part's module and function. A module is loaded on need, since some need PyTorch or llama.cpp.
USUAL = {
    "typing": "suggestions.typing",
    "jumping": "suggestions.jumping",
    "ward": "suggestions.ward",
    "follow-ups": "suggestions.follow_ups",
    "revising": "suggestions.revising",
    "other-site": "suggestions.other_site",
    "history": "suggestions.history",
    "checking": "suggestions.checking",
    "rounds": "suggestions.rounds",
    "decoder": "decoder.passes",
    "draft": "decoder.draft",
    "crowd": "crowd.together",
    "clinic": "crowd.clinic",
    "contention": "crowd.contention",
    "tenfold": "tenfold.tenfold",
    "training": "training.on_cpu",
}
PARTS = USUAL | {
    "all-notes": "suggestions.all_notes",
    "soak": "soak.soak",
    "gpu": "training.on_gpu",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="cargo xtask bench", description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        help=f"of {', '.join(PARTS)} [default: all but the last three]",
    )
    parser.add_argument("--binary", required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--model", default=MODEL, help=f"ours; the peer always has {MODEL}"
    )
    parser.add_argument(
        "--data", type=Path, default=os.environ.get("NOTEWRIGHT_DATA", SHARED / "data")
    )
    parser.add_argument(
        "--workspace", help="one that has learned from MTSamples [default: a new one]"
    )
    arguments = parser.parse_args()
    parts = arguments.parts or list(USUAL)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(arguments.binary, arguments.data, Path(scratch))
        os.environ["NOTEWRIGHT_MODEL"] = arguments.model
        os.environ["NOTEWRIGHT_TOKEN"] = secrets.token_hex(16)
        os.environ["NOTEWRIGHT_WORKSPACE"] = (
            arguments.workspace or f"{scratch}/workspace"
        )
        if not arguments.workspace and set(parts) - {"decoder", "training", "gpu"}:
            for command in [["import", str(setup.data / "mtsamples/train")], ["learn"]]:
                subprocess.run([setup.binary, *command], check=True, stdout=sys.stderr)
        for part in parts:
            module, function = PARTS[part].split(".")
            print(
                json.dumps(
                    {part: getattr(importlib.import_module(module), function)(setup)}
                ),
                flush=True,
            )


if __name__ == "__main__":
    main()
