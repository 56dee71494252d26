"""A client for a Notewright server on this computer. The token comes from NOTEWRIGHT_TOKEN."""

import argparse
import asyncio
import json
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Protocol

Json = dict[str, Any]


class Action(Protocol):
    def __call__(self, action: str, /, **body: object) -> Json: ...


class Server:
    """One connection that stays open, so that a wait is the server's alone."""

    def __init__(self, port: int) -> None:
        self.link = HTTPConnection("127.0.0.1", port, timeout=600)

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        token = os.environ.get("NOTEWRIGHT_TOKEN", "")
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
        }
        try:
            self.link.request(
                method,
                path,
                None if body is None else json.dumps(body).encode(),
                headers,
            )
        except ConnectionError as error:
            raise SystemExit(
                f"no server answers on port {self.link.port}: {error}"
            ) from error
        response = self.link.getresponse()
        reply = response.read().decode()
        if response.status >= 300:
            raise SystemExit(f"{method} {path} gave {response.status}: {reply}")
        return dict(json.loads(reply or "{}"))

    @contextmanager
    def note(self, case: Json) -> Iterator[Action]:
        """Opens a note on the case's chart, and gives a function that posts to one of its actions."""
        opened = self.call(
            "POST",
            "/v1/notes",
            {"chart": case["chart"], "note_type": case["note_type"]},
        )
        path = f"/v1/notes/{opened['id']}"
        try:
            yield lambda action, /, **body: self.call("POST", f"{path}/{action}", body)
        finally:
            self.call("DELETE", path)


def ask(port: int, note_type: str, chart: Json, action: str, body: Json) -> Json:
    """Opens a note on the chart, posts to one of its actions, and discards the note."""
    server = Server(port)
    with (
        closing(server.link),
        server.note({"note_type": note_type, "chart": chart}) as post,
    ):
        return post(action, **body)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", help="a JSON Lines file of cases")
    parser.add_argument(
        "--port", type=int, required=True, help="of the server on 127.0.0.1"
    )
    parser.add_argument("--notes", type=int, help="use only the first so many cases")
    return parser


def read_cases(path: str | Path, limit: int | None = None) -> list[Json]:
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines][:limit]


def data_file(name: str) -> Path:
    if "NOTEWRIGHT_DATA" not in os.environ:
        raise SystemExit(f"set NOTEWRIGHT_DATA to the folder that holds {name}")
    return Path(os.environ["NOTEWRIGHT_DATA"], name)


class Link:
    """One connection, cheap enough to leave the cores to the server."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, token: str
    ) -> None:
        self.reader, self.writer, self.token = reader, writer, token

    @classmethod
    async def open(cls, port: int, token: str) -> "Link":
        return cls(*await asyncio.open_connection("127.0.0.1", port), token)

    async def call(self, request: str, body: Json | None = None) -> Json:
        """`request` is a method and a path. Any refusal is an error."""
        text = json.dumps(body or {})
        head = f"{request} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.token}"
        self.writer.write(
            f"{head}\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()
        )
        answer = await self.reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"content-length: (\d+)", answer)
        reply = await self.reader.readexactly(int(length[1]) if length else 0)
        if not answer.startswith(b"HTTP/1.1 2"):
            raise RuntimeError(f"{request} gave {answer[9:12]!r}: {reply!r}")
        return dict(json.loads(reply or b"{}"))

    async def open_note(self, case: Json) -> str:
        """Gives the note's path."""
        opened = await self.call(
            "POST /v1/notes",
            {"note_type": case["note_type"], "chart": case["chart"], "warm": True},
        )
        return f"/v1/notes/{opened['id']}"
