"""Measures a workspace in PostgreSQL, which it starts itself with default settings. Linux only.

    cargo build --release && python3 bench/replicas.py FOLDER [--parts import keystrokes writes]

`import` needs about 6 GB in FOLDER, and `keystrokes` needs NOTEWRIGHT_DATA. Exits with 1 if a target is missed.
"""

import argparse
import asyncio
import itertools
import json
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import scale
from client import Json, Link, data_file, read_cases
from crowd import Clinician, p95_ms
from scale_export import WORDS, mimic
from servers import MODEL, Running, serving

REPOSITORY = Path(__file__).resolve().parent.parent
LIMITS = {"import": 1.5, "keystrokes": 1.1}
ROUNDS = 3
PATIENTS, WRITERS, SECONDS = 60, 12, 6


@dataclass
class Postgres:
    port: int
    pid: int

    def url(self, name: str) -> str:
        return f"postgres://notewright:hunter2@127.0.0.1:{self.port}/{name}"

    def psql(self, name: str, script: str) -> float:
        return scale.run(["psql", "-qv", "ON_ERROR_STOP=1", self.url(name)], script)[0]

    def renew(self, name: str) -> str:
        drop = f"SET client_min_messages = error; DROP DATABASE IF EXISTS {name};"
        self.psql("postgres", f"{drop} CREATE DATABASE {name}; CHECKPOINT;")
        return self.url(name)

    def processor_seconds(self) -> float:
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text()
        return sum(Running(0, int(pid)).processor_seconds() for pid in children.split())


@dataclass
class Place:
    """A workspace, and the options that name it."""

    command: list[str]

    def run(self, *arguments: str) -> str:
        return subprocess.check_output([*self.command, *arguments], text=True).strip()

    def serve(self, port: int) -> list[str]:
        return [*self.command, "serve", "--listen", str(port), "--model", MODEL]


@dataclass
class Bench:
    binary: Path
    folder: Path
    postgres: Postgres

    def place(self, name: str, is_shared: bool = True) -> Place:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        database = ["--database", self.postgres.renew(name)] if is_shared else []
        return Place(
            [str(self.binary), "--workspace", str(self.folder / name), *database]
        )

    def importing(self) -> Json:
        """A tenth of MIMIC-III's size. The two take turns, and the medians count."""
        site = scale.Site(self.binary, self.folder, "tenth", 0.1)
        scale.generate(site, mimic)
        script = scale.peer_script(
            site.export, "\\copy {table} FROM '{file}' CSV HEADER"
        )
        peer, own = [], []
        for _ in range(ROUNDS):
            self.postgres.renew("tenth")
            scale.warm_cache(site.export)
            peer.append(self.postgres.psql("tenth", script))
            place = self.place("tenth")
            scale.warm_cache(site.export)
            own.append(scale.run([*place.command, "import", str(site.export)])[0])
        scale.check_counts(site, place.command)
        self.postgres.renew("tenth")
        return {
            "copy_s": peer,
            "import_s": own,
            "ratio": statistics.median(own) / statistics.median(peer),
        }

    def keystrokes(self) -> Json:
        """The same keys into stored patients' notes, with API tokens. The databases take turns, note by note."""
        cases = [
            it
            for it in read_cases(data_file("mtsamples/valid.jsonl"))
            if len(it["text"]) > 2000
        ]
        places = {
            "sqlite": self.place("sqlite", False),
            "postgres": self.place("typing"),
        }
        waits: dict[str, list[float]] = {name: [] for name in places}

        async def type_note(port: int, token: str, patient: int) -> list[float]:
            link, case = await Link.open(port, token), cases[patient]
            opened = await link.call(
                "POST /v1/notes",
                {"patient": str(patient), "note_type": case["note_type"]},
            )
            clinician = Clinician(link, f"/v1/notes/{opened['id']}", case["text"])
            while len(clinician.waits) < 150:
                await clinician.keystroke()
            await link.call(f"DELETE {clinician.note}")
            await asyncio.sleep(0.3)
            return clinician.waits[1:]

        with ExitStack() as stack:
            tokens = {name: self.fill(place) for name, place in places.items()}
            ports = {
                name: stack.enter_context(serving(place.serve, subprocess.DEVNULL)).port
                for name, place in places.items()
            }
            for patient in range(16):
                for name in sorted(places, reverse=patient % 2 == 0):
                    waits[name] += asyncio.run(
                        type_note(ports[name], tokens[name], patient)
                    )
        p95 = {f"{name}_p95_ms": p95_ms(own) for name, own in waits.items()}
        return p95 | {"ratio": p95["postgres_p95_ms"] / p95["sqlite_p95_ms"]}

    def writes(self) -> Json:
        """Through three servers, without a pause. A save has 3,000 characters, and an export is one audit event."""
        place = self.place("writes")
        self.fill(place)
        tokens = [place.run("token", "create", f"writer{it}") for it in range(WRITERS)]
        text, revisions = " ".join(WORDS * 4)[:3000], [0] * WRITERS

        async def save(link: Link, writer: int) -> None:
            edit = {
                "patient": str(writer),
                "note_type": "Progress",
                "revision": revisions[writer],
            }
            reply = await link.call(
                f"PUT /v1/drafts/{writer}",
                edit | {"text": f"{revisions[writer]} {text}"},
            )
            revisions[writer] = reply["revision"]

        async def audit(link: Link, writer: int) -> None:
            await link.call(f"POST /v1/drafts/{writer}/export")

        async def poll(link: Link, writer: int) -> None:
            await link.call("POST /v1/patients/version", {"patient": str(writer)})

        async def measure(
            servers: list[Running], request: Callable[[Link, int], Awaitable[None]]
        ) -> Json:
            async def repeat(writer: int) -> int:
                link = await Link.open(
                    servers[writer % len(servers)].port, tokens[writer]
                )
                for count in itertools.count():
                    if time.perf_counter() > deadline:
                        break
                    await request(link, writer)
                return count

            busy, deadline = (
                self.postgres.processor_seconds(),
                time.perf_counter() + SECONDS,
            )
            count = sum(await asyncio.gather(*map(repeat, range(WRITERS))))
            busy = self.postgres.processor_seconds() - busy
            return {
                "per_second": round(count / SECONDS),
                "database_ms": round(1000 * busy / count, 2),
            }

        with ExitStack() as stack:
            servers = [
                stack.enter_context(serving(place.serve, subprocess.DEVNULL))
                for _ in range(3)
            ]
            figures = {
                it.__name__: asyncio.run(measure(servers, it))
                for it in (save, audit, poll)
            }
            figures["save_through_one"] = asyncio.run(measure(servers[:1], save))
        place.run("audit", "verify")
        return figures

    def fill(self, place: Place) -> str:
        """Gives a token."""
        notes = self.folder / "notes.csv"
        rows = (
            f"{patient},2021-03-04,{' '.join(WORDS[patient:])}\n"
            for patient in range(PATIENTS)
        )
        notes.write_text("patient,date,text\n" + "".join(rows))
        place.run("import", str(notes))
        return place.run("token", "create", "bench")


@contextmanager
def running_postgres(folder: Path) -> Iterator[Postgres]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([REPOSITORY / ".ci/postgres", folder, str(port)]) as process:
        try:
            while subprocess.call(["pg_isready", "-qh", "127.0.0.1", "-p", str(port)]):
                if process.poll() is not None:
                    sys.exit(f"PostgreSQL did not start; see {folder}/log")
                time.sleep(0.2)
            yield Postgres(port, process.pid)
        finally:
            process.send_signal(signal.SIGINT)


def main() -> int:
    parts = {
        "import": Bench.importing,
        "keystrokes": Bench.keystrokes,
        "writes": Bench.writes,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--binary", type=Path, default=REPOSITORY / "target/release/notewright"
    )
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    with running_postgres(folder / "postgres") as postgres:
        figures = {
            name: parts[name](Bench(arguments.binary, folder, postgres))
            for name in arguments.parts
        }
    print(json.dumps(figures, indent=2))
    return any(
        figures[name]["ratio"] > LIMITS[name] for name in figures.keys() & LIMITS.keys()
    )


if __name__ == "__main__":
    sys.exit(main())
