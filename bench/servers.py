"""Starts Notewright or its peer on a free loopback port. Linux only."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from client import Json, read_cases

# The peer's weights. Left to itself, `learn` would take the largest model that keeps up.
MODEL = "SmolLM2-135M"


@dataclass
class Running:
    port: int
    pid: int

    def megabytes(self, field: str = "VmHWM") -> int:
        """Its peak memory, or with VmRSS its present."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) // 1024

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@dataclass
class Setup:
    binary: str
    data: Path
    scratch: Path

    def ours(self, port: int) -> list[str]:
        return [self.binary, "serve", "--listen", f"127.0.0.1:{port}"]

    def peer(self, port: int) -> list[str]:
        return self.tool("llama_peer.py", str(port), f"HuggingFaceTB/{MODEL}")

    def tool(self, name: str, *arguments: str) -> list[str]:
        return [sys.executable, str(Path(__file__).with_name(name)), *arguments]

    def ask(self, *arguments: str, text: str = "") -> Json:
        """What one of our commands prints."""
        return dict(
            json.loads(
                subprocess.check_output([self.binary, *arguments], input=text.encode())
            )
        )

    def cases(self, name: str = "mtsamples/valid.jsonl") -> list[Json]:
        return read_cases(self.data / name)


@contextmanager
def serving(
    command: Callable[[int], list[str]], log: IO[bytes] | int | None = None
) -> Iterator[Running]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        command(port), stdout=subprocess.DEVNULL, stderr=log
    ) as server:
        try:
            while not is_healthy(port):
                if server.poll() is not None:
                    sys.exit("the server did not start")
                time.sleep(0.2)
            yield Running(port, server.pid)
        finally:
            server.terminate()


def is_healthy(port: int) -> bool:
    link = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        link.request("GET", "/healthz")
        return link.getresponse().status == 200
    except OSError:
        return False
    finally:
        link.close()
