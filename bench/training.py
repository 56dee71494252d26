"""Tokens per second in training, beside PyTorch on the same network and batch.

On the CPU, PyTorch runs in f32. On CUDA both take their products in bfloat16.
"""

import statistics
import sys
import time

import torch
from client import Json
from servers import Setup
from torch.nn import functional
from torch_networks import EncoderDecoder, MemoryCompressed, Tuned

WARM_UP_STEPS = 2
PAPER_STEPS = {"t-ed": 500_000, "t-dmca": 150_000}


def on_cpu(setup: Setup) -> Json:
    runs = [("t-ed", 41), ("t-dmca", 41), ("pretrained", 5)]
    return {
        network: compare(setup, network, "small", "cpu", steps)
        for network, steps in runs
    }


def on_gpu(setup: Setup) -> Json:
    figures = {
        network: compare(setup, network, "paper", "cuda", 31) for network in PAPER_STEPS
    }
    for network, steps in PAPER_STEPS.items():
        figures[network]["hours_for_the_papers_run"] = round(
            steps * figures[network]["seconds_per_step"] / 3600, 1
        )
    return figures


def compare(setup: Setup, network: str, preset: str, device: str, steps: int) -> Json:
    ours = setup.ask(
        "speed",
        "training",
        "--network",
        network,
        "--preset",
        preset,
        "--device",
        device,
        "--steps",
        str(steps),
    )
    if abs(ours["loss"] / ours["loss_on_cpu"] - 1) > 0.01:
        sys.exit(
            f"{network}'s loss is {ours['loss']} on {device} and {ours['loss_on_cpu']} on the CPU"
        )
    peer = build(network, ours).to(device).train()
    parameters = sum(it.numel() for it in peer.parameters() if it.requires_grad)
    if network != "pretrained" and parameters != ours["trained_parameters"]:
        sys.exit(
            f"PyTorch's {network} has {parameters} parameters, and ours {ours['trained_parameters']}"
        )
    seconds = time_step(peer, ours, device, steps)
    return {
        "ours": round(ours["tokens_per_second"]),
        "peer": round(ours["tokens_per_second"] * ours["seconds_per_step"] / seconds),
        "ratio": round(seconds / ours["seconds_per_step"], 2),
        "seconds_per_step": round(ours["seconds_per_step"], 4),
    }


def build(network: str, ours: Json) -> torch.nn.Module:
    if network == "pretrained":
        tuned = ours["network"]["tuned"]
        return Tuned(tuned["base"], tuned["method"]["lora"]["rank"])
    paper = ours["network"]["paper"]
    return (EncoderDecoder if network == "t-ed" else MemoryCompressed)(
        paper["config"], paper["vocabulary_size"]
    )


def time_step(network: torch.nn.Module, ours: Json, device: str, steps: int) -> float:
    shape, seconds = ours["shape"], []
    optimizer = torch.optim.AdamW(
        [it for it in network.parameters() if it.requires_grad], 1e-5, fused=True
    )
    for _ in range(WARM_UP_STEPS + steps):
        tokens = torch.randint(
            20,
            250,
            (shape["examples"], shape["context"] + shape["note"]),
            device=device,
        )
        start = time.perf_counter()
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            logits, balance = network(tokens, shape["context"])
            targets = tokens[:, -logits.shape[1] :].flatten()
            loss = functional.cross_entropy(
                logits.flatten(0, 1),
                targets,
                label_smoothing=ours["recipe"]["smoothing"],
            )
        (loss + balance).backward()
        optimizer.step()
        optimizer.zero_grad()
        loss.item()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[WARM_UP_STEPS:])
