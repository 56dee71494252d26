"""Score a running server's drafts by the work of revising each into the true note, beside copy-forward.

The reviser keeps every run of three words or more that the start has in the right order, and a shorter
one between two such runs that lie close. At each other place it spends two keys to get there, one for
each word that it deletes (a *** blank is free), and one for each character that it types.

saved          1 - keys / characters of the true note, starting from the draft
kept           share of the draft's words, blanks aside, that stay
wrong_numbers  numbers in the draft that the true note has nowhere, per note
rouge1         unstemmed F1 of the draft
copy_forward   the same four, starting from the patient's last note of that type
"""

import collections
import difflib
import json
import re

from client import Json, Server, arguments, read_cases

WORD = re.compile(r"\*\*\*|\d+(?:[./]\d+)*|\w+|[^\w\s]")


def revise(start: str, final: str) -> tuple[int, int, int]:
    """Keys spent, words kept and words offered."""
    old, spans = WORD.findall(start), [m.span() for m in WORD.finditer(final)]
    new = [final[a:b] for a, b in spans]
    blocks = difflib.SequenceMatcher(
        None, [w.lower() for w in old], [w.lower() for w in new], autojunk=False
    ).get_matching_blocks()
    keys = kept = at_old = at_new = 0
    for number, (i, j, size) in enumerate(blocks):
        following = blocks[min(number + 1, len(blocks) - 1)]
        is_close = (
            max(i - at_old, j - at_new, following.a - i - size, following.b - j - size)
            <= 3
        )
        if size and size < 3 and not is_close:
            continue
        if i > at_old or j > at_new:
            typed = spans[j - 1][1] - spans[at_new][0] + 1 if j > at_new else 0
            keys += 2 + sum(word != "***" for word in old[at_old:i]) + typed
        kept, at_old, at_new = kept + size, i + size, j + size
    return keys, kept, sum(word != "***" for word in old)


def rouge1(draft: str, final: str) -> float:
    a, b = (
        collections.Counter(re.findall("[a-z0-9]+", text.lower()))
        for text in (draft, final)
    )
    return 2 * (a & b).total() / max(a.total() + b.total(), 1)


def wrong_numbers(start: str, final: str) -> int:
    true = set(WORD.findall(final))
    return sum(word[0].isdigit() and word not in true for word in WORD.findall(start))


def summary(pairs: list[tuple[str, str]]) -> Json:
    keys, kept, offered = map(sum, zip(*(revise(*pair) for pair in pairs)))
    return {
        "saved": round(1 - keys / sum(len(final) for _, final in pairs), 3),
        "kept": round(kept / max(offered, 1), 3),
        "wrong_numbers": round(
            sum(wrong_numbers(*pair) for pair in pairs) / len(pairs), 1
        ),
        "rouge1": round(sum(rouge1(*pair) for pair in pairs) / len(pairs), 3),
    }


def opening(text: str, characters: int) -> str:
    """Whole lines or sentences, about so many characters of them."""
    end = re.compile(r"\n+|(?<=\.) +").search(text, characters) if characters else None
    return text[: end.end()] if end else ""


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--typed",
        type=int,
        default=0,
        help="the clinician has typed about so many characters before asking",
    )
    parser.add_argument("--type", help="only notes of this type")
    args = parser.parse_args()
    server, drafts, copies = Server(args.port), [], []
    for case in [
        case
        for case in read_cases(args.cases)
        if args.type in (None, case["note_type"])
    ][: args.notes]:
        before = opening(case["text"], args.typed)
        with server.note(case) as ask:
            drafts.append(
                (ask("draft", before=before)["text"], case["text"][len(before) :])
            )
        same_type = [
            note["text"]
            for note in case["chart"]["notes"]
            if note["type"] == case["note_type"]
        ]
        copies.append((same_type[-1] if same_type else "", drafts[-1][1]))
    print(
        json.dumps(
            {"notes": len(drafts), **summary(drafts), "copy_forward": summary(copies)}
        )
    )


if __name__ == "__main__":
    main()
