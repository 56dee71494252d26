"""Write the next-token probabilities that `transformers` gives real notes, for the decoder's test."""

import argparse
import itertools
import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

NOTES = 5
CHARACTERS = 1800


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a checkpoint's folder")
    parser.add_argument(
        "cases", type=Path, help="a JSON Lines file whose objects have a `text`"
    )
    parser.add_argument("out", help="the safetensors file to write")
    arguments = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    model = AutoModelForCausalLM.from_pretrained(arguments.model, dtype=torch.float32)
    tensors: dict[str, torch.Tensor] = {}
    with arguments.cases.open(encoding="utf-8") as lines, torch.inference_mode():
        for number, line in enumerate(itertools.islice(lines, NOTES)):
            text = json.loads(line)["text"][:CHARACTERS]
            encoded = tokenizer.backend_tokenizer.encode(text, add_special_tokens=False)
            tokens = torch.tensor([model.config.bos_token_id, *encoded.ids])
            tensors[f"{number}.text"] = torch.tensor(
                list(text.encode()), dtype=torch.uint8
            )
            tensors[f"{number}.tokens"] = tokens.int()
            tensors[f"{number}.probabilities"] = (
                model(tokens[None]).logits[0].softmax(-1)
            )
    save_file(tensors, arguments.out)


if __name__ == "__main__":
    main()
