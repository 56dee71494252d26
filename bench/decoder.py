"""Our decoder beside llama.cpp, on the same weights at 8 bits. A ratio above one means that ours is faster."""

import importlib
import json
import os
import statistics
import time
from typing import Any

from client import Json
from servers import MODEL, Setup

CHART = list(range(1000, 1512))
ROUNDS = 3
DRAFTS = 12
OPENING_CHARACTERS = 200


def passes(setup: Setup) -> Json:
    """Milliseconds. The two take turns, since a shared computer's speed drifts."""
    peer, rounds = Peer(), []
    for _ in range(ROUNDS):
        theirs = {
            "read_512": peer.time([], CHART, 3),
            "score_8": peer.time(CHART, list(range(3000, 3008)), 31),
            "score_1": peer.time(CHART, [3000], 61),
        }
        rounds.append((setup.ask("speed", "decoder", "--model", MODEL), theirs))
    avx2 = setup.ask("speed", "decoder", "--model", MODEL, "--instructions", "avx2")

    def figures(name: str) -> Json:
        ours = statistics.median(it[name]["milliseconds"] for it, _ in rounds)
        limit = statistics.median(it[name]["limit_milliseconds"] for it, _ in rounds)
        theirs = statistics.median(it[name] for _, it in rounds)
        times = {
            "ours": ours,
            "peer": theirs,
            "limit": limit,
            "avx2": avx2[name]["milliseconds"],
        }
        return {
            key: round(value, 2)
            for key, value in (times | {"ratio": theirs / ours}).items()
        }

    limits = ["memory_gigabytes_per_second", "int8_giga_products_per_second"]
    processor = {
        name: round(statistics.median(it[name] for it, _ in rounds)) for name in limits
    }
    return processor | {name: figures(name) for name in rounds[0][1]}


def draft(setup: Setup) -> Json:
    """Tokens per second of greedy continuations of notes' openings. Neither side's prompt is timed."""
    peer, chart_file = Peer(), setup.scratch / "chart.json"
    tokens, ours, theirs = 0, 0.0, 0.0
    for case in setup.cases()[:DRAFTS]:
        chart_file.write_text(json.dumps(case["chart"]))
        options = ["--chart", str(chart_file), "--note-type", case["note_type"]]
        opening = case["text"][:OPENING_CHARACTERS].rsplit(" ", 1)[0]
        drafted = setup.ask("speed", "draft", *options, text=opening)
        tokens += drafted["tokens"]
        ours += drafted["milliseconds"] / 1000
        theirs += peer.time_greedy(drafted["prompt"], drafted["tokens"]) / 1000
    return {
        "tokens": tokens,
        "ours": round(tokens / ours),
        "peer": round(tokens / theirs),
        "ratio": round(theirs / ours, 2),
    }


class Peer:
    def __init__(self) -> None:
        self.weights = str(
            importlib.import_module("llama_peer").convert(f"HuggingFaceTB/{MODEL}")
        )

    def time(self, kept: list[int], new: list[int], rounds: int) -> float:
        # A chart needs logits only at its end.
        llama, seconds = self.load(kept, scores_all=bool(kept)), []
        for _ in range(rounds):
            llama.n_tokens = len(kept)
            start = time.perf_counter()
            llama.eval(new)
            seconds.append(time.perf_counter() - start)
        return statistics.median(seconds) * 1000

    def time_greedy(self, prompt: list[int], tokens: int) -> float:
        llama = self.load(prompt, scores_all=True)
        start = time.perf_counter()
        for _ in range(tokens):
            llama.eval([int(llama.scores[llama.n_tokens - 1].argmax())])
        return (time.perf_counter() - start) * 1000

    def load(self, prompt: list[int], scores_all: bool) -> Any:
        threads = len(os.sched_getaffinity(0))
        llama = importlib.import_module("llama_cpp").Llama(
            self.weights,
            n_ctx=1280,
            n_threads=threads,
            n_threads_batch=threads,
            logits_all=scores_all,
            flash_attn=True,
            verbose=False,
        )
        llama.eval(prompt)
        return llama
