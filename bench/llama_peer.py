"""The peer: llama.cpp with the same weights (Q8_0), behind the same HTTP interface, on 127.0.0.1.

    pip install -r requirements.txt   # compiles llama.cpp for this processor; needs cmake
    python llama_peer.py PORT [MODEL]

It is given what a careful integrator would add: the chart as a prompt, prefix caching, token healing
and a confidence stop. It serves one note at a time. Its check is the published method alone: flag the words of very low likelihood.
"""

import bisect
import json
import re
import sys
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np
from client import Json
from huggingface_hub import snapshot_download

Array = np.typing.NDArray[Any]

SHOW_ABOVE, MOST_TOKENS, FLAG_ABOVE_NATS = 0.45, 12, 19.0


def tensors(path: Path) -> Iterator[tuple[str, Array]]:
    raw = np.memmap(path, np.uint8, "r")
    size = int(raw[:8].view("<u8")[0])
    for name, t in json.loads(raw[8 : 8 + size].tobytes()).items():
        if name != "__metadata__":
            assert t["dtype"] == "BF16", "this converter reads bfloat16 weights"
            first, last = (8 + size + offset for offset in t["data_offsets"])
            yield (
                name,
                (raw[first:last].view("<u2").astype("<u4") << 16)
                .view("<f4")
                .reshape(t["shape"]),
            )


def convert(model: str) -> Path:
    out = Path.home() / ".cache/llama-peer" / (model.replace("/", "--") + ".gguf")
    if out.exists():
        return out
    out.parent.mkdir(parents=True, exist_ok=True)
    folder = Path(
        snapshot_download(model, allow_patterns=["*.json", "model.safetensors"])
    )
    config, tokenizer = (
        json.loads((folder / f).read_text()) for f in ("config.json", "tokenizer.json")
    )
    heads = {
        "q_proj": config["num_attention_heads"],
        "k_proj": config["num_key_value_heads"],
    }
    vocabulary = sorted(
        tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get
    )
    special = {t["content"] for t in tokenizer["added_tokens"]}
    w = gguf.GGUFWriter(out.with_suffix(".part"), "llama")
    w.add_context_length(config["max_position_embeddings"])
    w.add_embedding_length(config["hidden_size"])
    w.add_block_count(config["num_hidden_layers"])
    w.add_feed_forward_length(config["intermediate_size"])
    w.add_head_count(heads["q_proj"])
    w.add_head_count_kv(heads["k_proj"])
    w.add_layer_norm_rms_eps(config["rms_norm_eps"])
    w.add_rope_freq_base(config["rope_theta"])
    w.add_tokenizer_model("gpt2")
    w.add_tokenizer_pre("smollm")
    w.add_token_list(vocabulary)
    w.add_token_types([3 if t in special else 1 for t in vocabulary])
    w.add_token_merges(
        [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    )
    w.add_bos_token_id(0)
    w.add_eos_token_id(0)
    names, q8 = (
        gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]),
        gguf.GGMLQuantizationType.Q8_0,
    )
    for name, x in tensors(folder / "model.safetensors"):
        if n := heads.get(name.split(".")[-2]):
            x = (
                x.reshape(n, 2, x.shape[0] // n // 2, -1)
                .swapaxes(1, 2)
                .reshape(x.shape)
            )
        name = names.get_name(name, try_suffixes=(".weight",))
        if x.ndim == 2:
            w.add_tensor(name, gguf.quantize(x, q8), raw_dtype=q8)
        else:
            w.add_tensor(name, x)
    w.write_header_to_file()
    w.write_kv_data_to_file()
    w.write_tensors_to_file()
    w.close()
    return out.with_suffix(".part").rename(out)


def prompt(note_type: str, chart: Json) -> str:
    sex = {"F": "female", "M": "male"}.get(chart["sex"], "patient")
    lines = [
        f"{note_type} note.",
        chart["age"] and f"Patient: {chart['age']}-year-old {sex}.",
        chart["medications"] and f"Medications: {', '.join(chart['medications'])}.",
        chart["labs"]
        and f"Labs: {', '.join(x['name'] + ' ' + x['value'] for x in chart['labs'])}.",
    ]
    return "\n".join(filter(None, lines)) + "\n\n"


def softmax(logits: Array) -> Array:
    e = np.exp(logits - logits.max())
    return np.asarray(e / e.sum())


class Peer:
    def __init__(self, path: Path) -> None:
        self.llm = llama_cpp.Llama(
            str(path),
            n_ctx=8192,
            n_threads=2,
            n_threads_batch=2,
            logits_all=True,
            flash_attn=True,
            verbose=False,
        )
        self.pieces = [self.llm.detokenize([i]) for i in range(self.llm.n_vocab())]
        self.order = np.array(
            sorted(range(len(self.pieces)), key=self.pieces.__getitem__)
        )
        self.sorted = [self.pieces[i] for i in self.order]
        self.head: list[int] = []

    def encode(self, text: str) -> list[int]:
        return self.llm.tokenize(text.encode(), add_bos=False) if text else []

    def logits(self, tokens: list[int]) -> Array:
        """One row per token. Only the tokens past the cached prefix are evaluated."""
        kept = llama_cpp.Llama.longest_token_prefix(
            self.llm.input_ids[: self.llm.n_tokens].tolist(), tokens
        )
        if kept < len(tokens):
            self.llm.n_tokens = kept
            self.llm.eval(tokens[kept:])
        return np.asarray(self.llm.scores[: len(tokens)])

    def open(self, note_type: str, chart: Json) -> Json:
        # Tokenized with a word after it, so that the blank line is cut as it is in running text.
        self.head = [0] + self.encode(prompt(note_type, chart) + "A")[:-1]
        self.logits(self.head)
        return {"id": "only"}

    def complete(self, before: str, after: str = "") -> Json:
        tokens = self.encode(before)
        typed = self.pieces[tokens.pop()] if tokens else b""
        tokens, written, confidence = self.head + tokens, b"", 1.0
        allowed = self.order[
            bisect.bisect_left(self.sorted, typed) : bisect.bisect_left(
                self.sorted, typed + b"\xff"
            )
        ]
        for _ in range(MOST_TOKENS):
            p = softmax(self.logits(tokens)[-1][allowed])
            token, confidence = int(allowed[p.argmax()]), confidence * p.max()
            if confidence < SHOW_ABOVE:
                break
            tokens, written, allowed = (
                tokens + [token],
                written + self.pieces[token],
                self.order,
            )
        text = written[len(typed) :].decode(errors="ignore")
        if self.pieces[token][:1].isalnum():
            text = re.sub(r"\w+$", "", text)
        return {"text": text if len(text) >= 2 else ""}

    def check(self, text: str) -> Json:
        tokens = self.encode(text)
        rows = self.logits(self.head + tokens)[len(self.head) - 1 :]
        surprise = [-np.log(softmax(row)[t] + 1e-30) for row, t in zip(rows, tokens)]
        ends, findings = np.cumsum([len(self.pieces[t]) for t in tokens]).tolist(), []
        for word in re.finditer(r"\w+", text):
            first, last = (
                bisect.bisect_right(ends, len(text[:at].encode()))
                for at in (word.start(), word.end() - 1)
            )
            if first > 0 and sum(surprise[first : last + 1]) > FLAG_ABOVE_NATS:
                best = [
                    self.pieces[t].decode(errors="ignore").strip()
                    for t in np.argsort(-rows[first])[:3]
                ]
                findings.append(
                    {"start": word.start(), "end": word.end(), "suggestions": best}
                )
        return {"findings": findings}


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def reply(self, answer: Json) -> None:
        body = json.dumps(answer).encode()
        self.send_response_only(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        actions: dict[str, Callable[..., Json]] = {
            "notes": peer.open,
            "complete": peer.complete,
            "check": peer.check,
        }
        action = actions[self.path.rsplit("/")[-1]]
        self.reply(
            action(**json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        )

    def do_GET(self) -> None:
        self.reply({})

    do_DELETE = do_GET


if __name__ == "__main__":
    peer = Peer(
        convert(sys.argv[2] if len(sys.argv) > 2 else "HuggingFaceTB/SmolLM2-135M")
    )
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
