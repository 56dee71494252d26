"""Reads Cargo's messages, and prints the folder and the program of each integration test of the named crates."""

import json
import sys
from pathlib import Path

for message in map(json.loads, sys.stdin):
    if message.get("executable") and message["target"]["kind"] == ["test"]:
        folder = Path(message["manifest_path"]).parent
        if folder.name in sys.argv[1:]:
            print(folder, message["executable"])
