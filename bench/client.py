"""A client for a Notewright server on this computer. The token comes from NOTEWRIGHT_TOKEN."""

import json
import os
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
