"""Measures Notewright beside llama.cpp in one run, and prints the figures and their ratios. Linux only.

    python3 bench/compare.py TOOLS DATA [typing] [checking] [decoder]

TOOLS holds the measuring scripts (typist.py, proofread.py) and the peer (llama_peer.py), whose packages this
Python must have. NOTEWRIGHT_WORKSPACE names a workspace that has imported DATA/mtsamples/train and learned.
"""

import argparse
import http.client
import importlib
import json
import os
import secrets
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
MODEL = "SmolLM2-135M"
Figures = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tools", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["typing", "checking", "decoder"])
    parser.add_argument("--binary", default=str(ROOT / "target/release/notewright"))
    parser.add_argument(
        "--notes", default="24", help="how many notes to retype or check"
    )
    arguments = parser.parse_args()
    os.environ["NOTEWRIGHT_TOKEN"] = secrets.token_hex(16)
    cases = [str(arguments.data / "mtsamples/valid.jsonl"), "--notes", arguments.notes]
    comparisons: dict[str, Callable[[], Figures]] = {
        "typing": lambda: compare_servers(arguments, ["typist.py", *cases], "p95_ms"),
        "checking": lambda: compare_servers(
            arguments, ["proofread.py", *cases, os.devnull], "words_per_s"
        ),
        "decoder": lambda: compare_decoders(arguments),
    }
    for part in arguments.parts:
        print(json.dumps({part: comparisons[part]()}), flush=True)


def compare_servers(
    arguments: argparse.Namespace, script: list[str], figure: str
) -> Figures:
    commands: dict[str, Callable[[int], list[str]]] = {
        "ours": lambda port: [
            arguments.binary,
            "serve",
            "--listen",
            f"127.0.0.1:{port}",
        ],
        "peer": lambda port: [
            sys.executable,
            str(arguments.tools / "llama_peer.py"),
            str(port),
        ],
    }
    results: Figures = {}
    for name, command in commands.items():
        with serving(command) as (port, pid):
            measure = [
                sys.executable,
                str(arguments.tools / script[0]),
                *script[1:],
                "--port",
                str(port),
            ]
            results[name] = json.loads(subprocess.check_output(measure))
            status = Path(f"/proc/{pid}/status").read_text()
            results[name]["peak_mb"] = int(status.split("VmHWM:")[1].split()[0]) // 1024
    return results | {
        f"{figure}_ratio": round(results["ours"][figure] / results["peer"][figure], 2)
    }


@contextmanager
def serving(command: Callable[[int], list[str]]) -> Iterator[tuple[int, int]]:
    """Yields the port and the process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(command(port), stdout=subprocess.DEVNULL) as server:
        try:
            while not is_healthy(port):
                if server.poll() is not None:
                    sys.exit("the server did not start")
                time.sleep(0.2)
            yield port, server.pid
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


def compare_decoders(arguments: argparse.Namespace) -> Figures:
    """Milliseconds for the same weights at 8 bits. A ratio above one means that ours is faster."""
    folder = subprocess.check_output(
        [arguments.binary, "download", "--model", MODEL], text=True
    ).strip()
    bench = [
        "cargo",
        "bench",
        "--quiet",
        "-p",
        "notewright-model",
        "--bench",
        "decoder",
        "--",
        folder,
    ]
    ours = json.loads(subprocess.check_output(bench, cwd=ROOT))
    sys.path.append(str(arguments.tools))
    weights = str(
        importlib.import_module("llama_peer").convert(f"HuggingFaceTB/{MODEL}")
    )
    threads = len(os.sched_getaffinity(0))
    chart = list(range(1000, 1512))

    def peer(kept: list[int], new: list[int], rounds: int) -> float:
        llama = importlib.import_module("llama_cpp").Llama(
            weights,
            n_ctx=1024,
            n_threads=threads,
            n_threads_batch=threads,
            logits_all=bool(kept),
            flash_attn=True,
            verbose=False,
        )
        llama.eval(kept)
        seconds = []
        for _ in range(rounds):
            llama.n_tokens = len(kept)
            start = time.perf_counter()
            llama.eval(new)
            seconds.append(time.perf_counter() - start)
        return statistics.median(seconds) * 1000

    theirs = {
        "read_512": peer([], chart, 5),
        "score_8": peer(chart, list(range(3000, 3008)), 41),
        "score_1": peer(chart, [3000], 41),
    }
    return {
        "ours": ours,
        "peer": theirs,
        "ratios": {name: round(theirs[name] / ours[name], 2) for name in theirs},
    }


if __name__ == "__main__":
    main()
