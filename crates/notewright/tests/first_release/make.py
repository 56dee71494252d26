"""Writes stored.tar.gz with the binary of commit 1a738ca: python3 make.py BINARY

It holds `plain`, `encrypted` with its `key`, and `backup`. The patients are invented. Each model.safetensors is cut
down to its header, and the tests put numbers after it.
"""

import json
import os
import random
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from pathlib import Path

BINARY = str(Path(sys.argv[1]).resolve())
ARCHIVE = Path(__file__).resolve().with_name("stored.tar.gz")
ENVIRONMENT = {"USER": "operator", "TZ": "UTC", "NOTEWRIGHT_TOKEN": "t"}
SHARED = "Ambulates slowly around the ward and walks with a cane."
RETRACTED = '"DISCLOSURE PLAN: Soon.\nHIVES: None.\nAPIARY: Sells honey."'


def write_model(folder: Path) -> None:
    """A Llama of one layer, whose tokens are the bytes and every start of a few words."""
    stand_ins = iter(range(256, 512))
    letters = [
        chr(byte if 32 < byte < 127 or 160 < byte != 173 else next(stand_ins))
        for byte in range(256)
    ]
    tokens, merges = ["<|endoftext|>", *letters], []
    for word in ["Ġwalks", "Ġwith", "Ġcane"]:
        for end in range(2, len(word) + 1):
            if word[:end] not in tokens:
                tokens.append(word[:end])
                merges.append([word[: end - 1], word[end - 1]])
    flags = ["single_word", "lstrip", "rstrip", "normalized"]
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [
            {"id": 0, "content": tokens[0], "special": True}
            | dict.fromkeys(flags, False)
        ],
        "pre_tokenizer": byte_level | {"use_regex": True},
        "decoder": byte_level | {"use_regex": True},
        "model": {
            "type": "BPE",
            "vocab": {token: number for number, token in enumerate(tokens)},
            "merges": merges,
        },
    }
    config = {
        "model_type": "llama",
        "vocab_size": len(tokens),
        "hidden_size": 64,
        "intermediate_size": 64,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "max_position_embeddings": 512,
        "rms_norm_eps": 1e-5,
        "bos_token_id": 0,
    }
    shapes = {name: [len(tokens), 64] for name in ["model.embed_tokens", "lm_head"]}
    shapes["model.norm"] = [64]
    for name in ["input_layernorm", "post_attention_layernorm"]:
        shapes[f"model.layers.0.{name}"] = [64]
    for name in ["mlp.gate", "mlp.up", "mlp.down", *(f"self_attn.{x}" for x in "qkvo")]:
        shapes[f"model.layers.0.{name}_proj"] = [64, 64]
    header, data = {}, b""
    for name, shape in shapes.items():
        count, mean = (64, 1) if len(shape) == 1 else (shape[0] * 64, 0)
        span = [len(data), len(data) + 4 * count]
        header[f"{name}.weight"] = {"dtype": "F32", "shape": shape, "data_offsets": span}
        values = [mean + random.uniform(-0.2, 0.2) for _ in range(count)]
        data += struct.pack(f"<{count}f", *values)
    folder.mkdir()
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps(config))
    head = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(head)) + head + data)


def run(arguments: str, workspace: str = "plain") -> str:
    command = [BINARY, *arguments.split(), "--workspace", workspace]
    return subprocess.check_output(command, env=ENVIRONMENT, text=True)


def table(name: str, header: str, rows: list[str]) -> str:
    Path(name).write_text("\n".join([header, *rows, ""]))
    return name


def type_notes() -> None:
    command = [BINARY, "serve", "--listen", "0", "--workspace", "plain"]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE) as server:
        assert server.stdout
        url = server.stdout.readline().decode().split("/#")[0]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def call(method: str, path: str, **body: object) -> None:
            data, headers = json.dumps(body).encode(), {"Authorization": "Bearer t"}
            opener.open(urllib.request.Request(url + path, data, headers, method=method))

        try:
            for name, text in [("unsigned", "Half written"), ("signed", "Rests well.")]:
                draft = {"patient": "2", "note_type": "Progress", "text": text}
                call("PUT", f"/v1/drafts/{name}", **draft, revision=0)
            call("POST", "/v1/drafts/signed/sign", revision=1)
            call("PUT", "/v1/phrases/mine", template="Seen with {name}.")
        finally:
            server.terminate()


def main() -> None:
    random.seed(0)
    write_model(Path("base"))
    ids, header = range(20), "patient,date,type,text,status"
    notes = [f"{id},2021-03-04,Progress,{SHARED}," for id in ids]
    notes += [f"{id},2021-03-05,Clinic,{RETRACTED}," for id in [3, 4, 5]]
    people = [f"{id},F,1961-01-{id + 1:02}" for id in ids]
    files = [
        table("patients.csv", "patient,sex,birth_date", people),
        table("notes.csv", header, notes),
        table("labs.csv", "patient,date,name,value", ["2,2021-03-04,Potassium,4.1"]),
        table("medications.csv", "patient,start,name,dose", ["2,2021-03-04,Senna,8.6 mg"]),
    ]
    run(f"import {' '.join(files)}")
    run("train --steps 4 --model base")
    # What was learned now holds headings that no count of the records would give.
    run(f"import {table('notes.csv', header, [*notes[:-1], notes[-1] + 'deleted'])}")
    type_notes()
    Path("token").write_text(run("token create lab"))
    run("backup backup")
    shutil.copytree("plain", "encrypted", ignore=shutil.ignore_patterns("models"))
    run("encrypt --key-file key", "encrypted")
    for weights in Path().glob("*/models/tuned/model.safetensors"):
        whole = weights.read_bytes()
        weights.write_bytes(whole[: 8 + struct.unpack("<Q", whole[:8])[0]])
    with tarfile.open(ARCHIVE, "w:gz", format=tarfile.GNU_FORMAT) as archive:
        for name in ["plain", "encrypted", "backup", "key", "token"]:
            archive.add(name)


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    main()
