"""A client for a Notewright server on this computer. The token comes from NOTEWRIGHT_TOKEN."""

import asyncio
import json
import os
import re
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def ask(port: int, note_type: str, chart: Json, action: str, body: Json) -> Json:
    """Opens a note on the chart, posts to one of its actions, and discards the note."""
    opened = send(port, "POST", "/v1/notes", {"note_type": note_type, "chart": chart})
    try:
        return send(port, "POST", f"/v1/notes/{opened['id']}/{action}", body)
    finally:
        send(port, "DELETE", f"/v1/notes/{opened['id']}", None)


def send(port: int, method: str, path: str, body: Json | None) -> Json:
    token = os.environ.get("NOTEWRIGHT_TOKEN", "")
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with closing(HTTPConnection("127.0.0.1", port, timeout=600)) as server:
        try:
            server.request(
                method, path, None if body is None else json.dumps(body), headers
            )
        except ConnectionError as error:
            raise SystemExit(f"no server answers on port {port}: {error}") from error
        response = server.getresponse()
        reply = response.read().decode()
    if response.status >= 300:
        raise SystemExit(f"{method} {path} gave {response.status}: {reply}")
    return dict(json.loads(reply or "{}"))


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
