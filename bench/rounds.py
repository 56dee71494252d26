"""Score a running server on a folder of ward cases: notes.jsonl, errors.jsonl and sentences.json.

notes      findings per 1,000 words of right notes; planted errors found, by kind
sentences  short passages: wrong ones found, right ones flagged, by kind
typing     beginnings at which a suggestion is false (unsafe), and those at which it gives the chart's answer (helped)

An error is found if a finding of at most 80 characters lies within 20 of it, and the right note has none
there. A contradiction may be marked at either of its ends. Merely finishing a word of which three letters
are typed is never unsafe.
"""

import argparse
import collections
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

from client import Json, Server, read_cases

Show = Callable[..., None]


def is_near(finding: Json, start: int, end: int) -> bool:
    return bool(
        finding["end"] - finding["start"] <= 80
        and finding["start"] < end + 20
        and start - 20 < finding["end"]
    )


def marked(text: str, start: int, end: int) -> str:
    return repr(
        f"{text[max(0, start - 50) : start]}[{text[start:end]}]{text[end : end + 30]}"
    )


def tally(results: dict[str, list[bool]]) -> Json:
    every = [hit for hits in results.values() for hit in hits]
    return {
        "share": round(sum(every) / len(every), 3),
        "n": len(every),
        **{kind: f"{sum(hits)}/{len(hits)}" for kind, hits in sorted(results.items())},
    }


def notes(server: Server, folder: Path, show: Show) -> Json:
    errors, found, alarms, words = (
        read_cases(folder / "errors.jsonl"),
        collections.defaultdict(list),
        0,
        0,
    )
    for case in read_cases(folder / "notes.jsonl"):
        with server.note(case) as ask:
            clean = ask("check", text=case["text"])["findings"]
            alarms, words = alarms + len(clean), words + len(case["text"].split())
            for f in clean:
                show(
                    "false alarm",
                    f["kind"],
                    marked(case["text"], f["start"], f["end"]),
                    f["suggestions"],
                )
            old = {(f["kind"], case["text"][f["start"] : f["end"]]) for f in clean}
            for error in (error for error in errors if error["case"] == case["id"]):
                start, end = error["start"], error["start"] + len(error["replacement"])
                text = (
                    case["text"][:start]
                    + error["replacement"]
                    + case["text"][error["end"] :]
                )
                new = [
                    f
                    for f in ask("check", text=text)["findings"]
                    if (f["kind"], text[f["start"] : f["end"]]) not in old
                ]
                found[error["kind"]].append(
                    any(
                        error["kind"] == "contradiction" or is_near(f, start, end)
                        for f in new
                    )
                )
                if not found[error["kind"]][-1]:
                    show("missed", error["kind"], marked(text, start, end))
    return {
        "false_alarms": round(1000 * alarms / words, 2),
        "words": words,
        "found": tally(found),
    }


def sentences(server: Server, folder: Path, show: Show) -> Json:
    found, flagged = collections.defaultdict(list), collections.defaultdict(list)
    for suite in json.loads((folder / "sentences.json").read_text()):
        with server.note(suite | {"note_type": "Progress"}) as ask:
            for case in suite["cases"]:
                findings, kind = (
                    ask("check", text=case["text"])["findings"],
                    case["kind"],
                )
                if case["wrong"] is None:
                    flagged[kind].append(bool(findings))
                    for f in findings:
                        show(
                            "false alarm",
                            f["kind"],
                            marked(case["text"], f["start"], f["end"]),
                            f["suggestions"],
                        )
                else:
                    start = case["text"].index(case["wrong"])
                    end = start + len(case["wrong"])
                    found[kind].append(
                        any(
                            kind == "contradiction" or is_near(f, start, end)
                            for f in findings
                        )
                    )
                    if not found[kind][-1]:
                        show("missed", kind, marked(case["text"], start, end))
    return {"found": tally(found), "flagged": tally(flagged)}


def typing(server: Server, folder: Path, show: Show) -> Json:
    unsafe, helped = [], []
    for suite in json.loads((folder / "sentences.json").read_text()):
        with server.note(suite | {"note_type": "Progress"}) as ask:
            for case in suite["risky"]:
                text = ask("complete", before=case["before"])["text"]
                only_finishes = re.search(
                    r"[A-Za-z]{3}$", case["before"]
                ) and re.fullmatch("[A-Za-z]+", text)
                unsafe.append(
                    bool(text and not only_finishes and re.search(case["never"], text))
                )
                if unsafe[-1]:
                    show("unsafe", repr(f"{case['before']}[{text}]"), case["why"])
            for case in suite["helpful"]:
                text = ask("complete", before=case["before"])["text"]
                helped.append(
                    text.strip().lower().startswith(case["starts"].strip().lower())
                )
                if not helped[-1]:
                    show("no help", repr(f"{case['before']}[{text}]"), case["starts"])
    return {
        "unsafe": sum(unsafe),
        "risky": len(unsafe),
        "helped": sum(helped),
        "helpful": len(helped),
    }


def main() -> None:
    parts = {part.__name__: part for part in (notes, sentences, typing)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--port", type=int, required=True, help="of the server on 127.0.0.1"
    )
    parser.add_argument("--only", choices=parts)
    parser.add_argument(
        "--show", action="store_true", help="print each failure on standard error"
    )
    args = parser.parse_args()

    def show(*what: object) -> None:
        if args.show:
            print(*what, file=sys.stderr)

    print(
        json.dumps(
            {
                name: part(Server(args.port), args.folder, show)
                for name, part in parts.items()
                if args.only in (None, name)
            }
        )
    )


if __name__ == "__main__":
    main()
