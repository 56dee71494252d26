"""Score a running server's error check on untouched notes and on copies with one planted error.

found          share of planted errors that a finding overlaps (one of at most 60 characters)
fixed          share whose original text is among that finding's first three suggestions
false_alarms   findings per 1,000 words of the untouched notes
"""

import collections
import json
import time

from client import Json, Server, arguments, read_cases


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "errors", help="the JSON Lines file of the same cases with planted errors"
    )
    args = parser.parse_args()
    server, clean = Server(args.port), read_cases(args.cases, args.notes)

    def findings(case: Json) -> list[Json]:
        with server.note(case) as ask:
            return list(ask("check", text=case["text"])["findings"])

    start = time.perf_counter()
    alarms = sum(len(findings(case)) for case in clean)
    seconds, words = (
        time.perf_counter() - start,
        sum(len(case["text"].split()) for case in clean),
    )
    ids, results = {case["id"] for case in clean}, collections.defaultdict(list)
    for case in read_cases(args.errors):
        if case["id"].rpartition("-")[0] in ids:
            error = case["error"]
            hits = [
                f
                for f in findings(case)
                if f["start"] < error["end"]
                and error["start"] < f["end"] <= f["start"] + 60
            ]
            right = (
                case["text"][: error["start"]]
                + error["original"]
                + case["text"][error["end"] :]
            ).lower()
            fixed = any(
                (case["text"][: f["start"]] + s + case["text"][f["end"] :]).lower()
                == right
                for f in hits
                for s in f["suggestions"][:3]
            )
            results[error["kind"]].append((bool(hits), fixed))
    report = {
        kind: {
            "n": len(r),
            "found": round(sum(a for a, _ in r) / len(r), 3),
            "fixed": round(sum(b for _, b in r) / len(r), 3),
        }
        for kind, r in sorted(results.items())
    }
    print(
        json.dumps(
            {
                "false_alarms": round(alarms * 1000 / words, 2),
                "words_per_s": round(words / seconds),
                **report,
            }
        )
    )


if __name__ == "__main__":
    main()
