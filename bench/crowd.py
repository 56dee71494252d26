"""Several clinicians on one server, beside one alone."""

import asyncio
import os
import random
import time

from client import Json, Link
from servers import Setup, serving
from typist import characters_taken

# Typing starts here, so that the cache is as deep as in a note under way.
START = 600
KEYS_PER_SECOND = 4
# Keys between two pauses, on average. A check begins when the editor would begin one.
KEYS_PER_PAUSE = 30
CHECK_AFTER_SECONDS, PAUSE_SECONDS = 0.7, 2.0


class Clinician:
    def __init__(self, link: Link, note: str, text: str) -> None:
        self.link, self.note, self.text = link, note, text
        self.at = START
        self.waits: list[float] = []
        self.checks: list[float] = []

    async def keystroke(self) -> None:
        start = time.perf_counter()
        reply = await self.link.call(
            f"POST {self.note}/complete", {"before": self.text[: self.at]}
        )
        self.waits.append(time.perf_counter() - start)
        self.at += characters_taken(reply["text"], self.text, self.at) or 1

    async def check(self) -> None:
        start = time.perf_counter()
        await self.link.call(f"POST {self.note}/check", {"text": self.text[: self.at]})
        self.checks.append(time.perf_counter() - start)

    async def type_until(self, deadline: float) -> None:
        while time.perf_counter() < deadline and self.at < len(self.text):
            await self.keystroke()

    async def work_until(self, deadline: float) -> None:
        """At a person's pace."""
        chance, due = random.Random(self.text), time.perf_counter()
        while time.perf_counter() < deadline:
            due += chance.uniform(0.5, 1.5) / KEYS_PER_SECOND
            await asyncio.sleep(due - time.perf_counter())
            await self.keystroke()
            if chance.random() < 1 / KEYS_PER_PAUSE:
                await asyncio.sleep(CHECK_AFTER_SECONDS)
                rest = asyncio.sleep(PAUSE_SECONDS - CHECK_AFTER_SECONDS)
                await asyncio.gather(self.check(), rest)
                due = time.perf_counter()


def together(setup: Setup, clinicians: int = 16, seconds: int = 12) -> Json:
    """Keystrokes served per second without a pause, and the same number one clinician at a time."""

    async def measure(port: int) -> Json:
        cases = long_cases(setup)[:clinicians]
        crowd = [await sit_down(port, case) for case in cases]
        start = time.perf_counter()
        await asyncio.gather(*(it.type_until(start + seconds) for it in crowd))
        taken = time.perf_counter() - start
        alone = sum(waits_of(await one_by_one(port, cases, crowd)))
        return {
            "together": round(len(waits_of(crowd)) / taken),
            "alone": round(len(waits_of(crowd)) / alone),
            "ratio": round(alone / taken, 2),
            "together_p95_ms": p95_ms(waits_of(crowd)),
        }

    with serving(setup.ours) as server:
        return asyncio.run(measure(server.port))


def clinic(setup: Setup, clinicians: int = 24, seconds: int = 40) -> Json:
    """Clinicians at a person's pace, with a check at each pause. The lone one types a little of each note."""

    async def measure(port: int) -> Json:
        cases = long_cases(setup)[:clinicians]
        crowd = [await sit_down(port, case) for case in cases]
        deadline, busy = time.perf_counter() + seconds, server.processor_seconds()
        await asyncio.gather(*(it.work_until(deadline) for it in crowd))
        busy, megabytes = server.processor_seconds() - busy, server.megabytes("VmRSS")
        unhurried, lone = await one_by_one(port, cases, crowd), []
        for case in cases:
            lone.append(await sit_down(port, case))
            await lone[-1].work_until(time.perf_counter() + seconds / clinicians)
        p95, lone_p95 = p95_ms(waits_of(crowd)), p95_ms(waits_of(lone))
        return {
            "p95_ms": p95,
            "lone_p95_ms": lone_p95,
            "ratio": round(p95 / lone_p95, 2),
            "saved": saved(crowd),
            "lone_saved": saved(unhurried),
            "check_p95_ms": p95_ms([wait for it in crowd for wait in it.checks]),
            "cores_per_clinician": round(busy / seconds / clinicians, 3),
            "megabytes": megabytes,
        }

    with serving(setup.ours) as server:
        return asyncio.run(measure(server.port))


def contention(setup: Setup, notes: int = 3) -> Json:
    """Checks of whole notes while another user types without a pause, and the same alone."""

    async def check_all(port: int) -> float:
        link, start = await connect(port), time.perf_counter()
        for case in long_cases(setup)[:notes]:
            note = await link.open_note(case)
            await link.call(f"POST {note}/check", {"text": case["text"]})
            await link.call(f"DELETE {note}")
        return time.perf_counter() - start

    async def type_on(port: int) -> None:
        for case in long_cases(setup)[notes:]:
            await (await sit_down(port, case)).type_until(float("inf"))

    async def measure(port: int) -> Json:
        alone, typing = await check_all(port), asyncio.create_task(type_on(port))
        beside = await check_all(port)
        typing.cancel()
        return {"alone_seconds": round(alone, 2), "ratio": round(beside / alone, 2)}

    with serving(setup.ours) as server:
        return asyncio.run(measure(server.port))


def long_cases(setup: Setup) -> list[Json]:
    return [case for case in setup.cases() if len(case["text"]) > 3000]


async def connect(port: int) -> Link:
    return await Link.open(port, os.environ["NOTEWRIGHT_TOKEN"])


async def sit_down(port: int, case: Json) -> Clinician:
    """With the note so far checked, and read by the network."""
    link = await connect(port)
    clinician = Clinician(link, await link.open_note(case), case["text"])
    await clinician.keystroke()
    await asyncio.sleep(0.2)
    await clinician.check()
    clinician.waits, clinician.checks, clinician.at = [], [], START
    return clinician


async def one_by_one(
    port: int, cases: list[Json], crowd: list[Clinician]
) -> list[Clinician]:
    """Closes the crowd's notes, and types as many keys in each with nobody else at work."""
    typists = []
    for case, earlier in zip(cases, crowd):
        await earlier.link.call(f"DELETE {earlier.note}")
        typists.append(alone := await sit_down(port, case))
        while len(alone.waits) < len(earlier.waits) and alone.at < len(alone.text):
            await alone.keystroke()
        await alone.link.call(f"DELETE {alone.note}")
    return typists


def waits_of(crowd: list[Clinician]) -> list[float]:
    return [wait for it in crowd for wait in it.waits]


def p95_ms(waits: list[float]) -> float:
    return round(sorted(waits)[len(waits) * 95 // 100] * 1000, 1)


def saved(crowd: list[Clinician]) -> float:
    return round(1 - len(waits_of(crowd)) / sum(it.at - START for it in crowd), 4)
