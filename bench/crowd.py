"""Keystrokes served per second to 16 clinicians at once, and the same keystrokes one clinician at a time."""

import asyncio
import os
import re
import sys
import time

from client import Json, Link
from servers import Setup, serving

CLINICIANS = 16
SECONDS = 12
# Typing starts here, so that the cache is as deep as in a note under way.
START = 600


class Clinician:
    def __init__(self, link: Link, note: str, text: str) -> None:
        self.link, self.note, self.text = link, note, text
        self.at = START
        self.waits: list[float] = []

    async def keystroke(self) -> None:
        start = time.perf_counter()
        reply = await self.link.call(
            f"POST {self.note}/complete", {"before": self.text[: self.at]}
        )
        self.waits.append(time.perf_counter() - start)
        self.at += advance(reply["text"], self.text[self.at :])

    async def type_until(self, deadline: float) -> None:
        while time.perf_counter() < deadline and self.at < len(self.text):
            await self.keystroke()


def advance(suggestion: str, rest: str) -> int:
    """How far one key goes: a right suggestion, or else its right first word, or else one character."""
    offers = [suggestion, *re.findall(r"^\s*\w+", suggestion)]
    return max([1, *(len(offer) for offer in offers if rest.startswith(offer))])


def together(setup: Setup) -> Json:
    with serving(setup.ours) as server:
        return asyncio.run(measure(setup, server.port))


async def measure(setup: Setup, port: int) -> Json:
    cases = [case for case in setup.cases() if len(case["text"]) > 3000][:CLINICIANS]
    crowd = [await sit_down(port, case) for case in cases]
    start = time.perf_counter()
    await asyncio.gather(*(it.type_until(start + SECONDS) for it in crowd))
    seconds = time.perf_counter() - start
    waits = sorted(wait for it in crowd for wait in it.waits)

    seconds_alone = 0.0
    for case, earlier in zip(cases, crowd):
        alone = await sit_down(port, case)
        for _ in earlier.waits:
            await alone.keystroke()
        if alone.at != earlier.at:
            sys.exit("a clinician got other suggestions alone than in the crowd")
        seconds_alone += sum(alone.waits)
        await alone.link.call(f"DELETE {alone.note}")
    return {
        "together": round(len(waits) / seconds),
        "alone": round(len(waits) / seconds_alone),
        "ratio": round(seconds_alone / seconds, 2),
        "together_p95_ms": round(waits[len(waits) * 95 // 100] * 1000),
    }


async def sit_down(port: int, case: Json) -> Clinician:
    link = await Link.open(port, os.environ["NOTEWRIGHT_TOKEN"])
    clinician = Clinician(link, await link.open_note(case), case["text"])
    await clinician.keystroke()
    clinician.waits.clear()
    return clinician
