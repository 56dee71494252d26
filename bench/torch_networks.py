"""T-ED, T-DMCA and LoRA as one would write them in PyTorch, for timing. Every sequence is equally long."""

import math

import torch
from client import Json
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForCausalLM

STRIDE = 3


class Attention(nn.Module):
    def __init__(self, config: Json) -> None:
        super().__init__()
        self.heads, self.dropout = config["heads"], config.get("attention_dropout", 0.0)
        self.query, self.key, self.value, self.output = (
            nn.Linear(config["hidden"], config["hidden"], bias=False) for _ in range(4)
        )

    def forward(
        self,
        rows: Tensor,
        memory: Tensor,
        mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Tensor:
        inputs = [self.query(rows), self.key(memory), self.value(memory)]
        query, key, value = (
            it.unflatten(2, (self.heads, -1)).transpose(1, 2) for it in inputs
        )
        read = functional.scaled_dot_product_attention(
            query, key, value, mask, self.dropout, is_causal
        )
        return self.output(read.transpose(1, 2).flatten(2))


class Residual(nn.Module):
    """Its block also gets the normalized rows as memory, unless there is another."""

    def __init__(self, config: Json, block: nn.Module) -> None:
        super().__init__()
        self.norm, self.block, self.dropout = (
            nn.LayerNorm(config["hidden"]),
            block,
            nn.Dropout(config["dropout"]),
        )

    def forward(
        self, rows: Tensor, memory: Tensor | None = None, **options: object
    ) -> Tensor:
        normed = self.norm(rows)
        inputs = (
            [normed, normed if memory is None else memory]
            if isinstance(self.block, Attention)
            else [normed]
        )
        return rows + self.dropout(self.block(*inputs, **options))


class Embedding(nn.Module):
    def __init__(self, config: Json, tokens: int) -> None:
        super().__init__()
        width = config["hidden"]
        self.table, self.dropout = (
            nn.Parameter(torch.randn(tokens, width) / math.sqrt(width)),
            nn.Dropout(config["dropout"]),
        )
        angles = torch.arange(1024)[:, None] * 10_000 ** -torch.linspace(
            0, 1, width // 2
        )
        self.register_buffer("signals", torch.cat([angles.sin(), angles.cos()], 1))

    def forward(self, tokens: Tensor) -> Tensor:
        vectors = functional.embedding(tokens, self.table) * math.sqrt(
            self.table.shape[1]
        )
        return self.dropout(vectors + self.signals[: tokens.shape[1]])


class EncoderDecoder(nn.Module):
    def __init__(self, config: Json, tokens: int) -> None:
        super().__init__()
        hidden, width = config["hidden"], config["filter"]

        def layer(attentions: int) -> nn.ModuleList:
            dense = nn.Sequential(
                nn.Linear(hidden, width),
                nn.ReLU(),
                nn.Dropout(config["dropout"]),
                nn.Linear(width, hidden),
            )
            return nn.ModuleList(
                Residual(config, it)
                for it in [*(Attention(config) for _ in range(attentions)), dense]
            )

        self.embedding, self.target_space = (
            Embedding(config, tokens),
            nn.Parameter(torch.zeros(hidden)),
        )
        self.encoder = nn.ModuleList(layer(1) for _ in range(config["encoder_layers"]))
        self.decoder = nn.ModuleList(layer(2) for _ in range(config["decoder_layers"]))
        self.encoder_norm, self.decoder_norm = (
            nn.LayerNorm(hidden),
            nn.LayerNorm(hidden),
        )

    def forward(self, tokens: Tensor, context: int) -> tuple[Tensor, Tensor | float]:
        memory = self.embedding(tokens[:, 1 : context - 1]) + self.target_space
        for attention, dense in self.encoder:
            memory = dense(attention(memory))
        memory, rows = (
            self.encoder_norm(memory),
            self.embedding(tokens[:, context - 1 : -1]),
        )
        for own, other, dense in self.decoder:
            rows = dense(other(own(rows, is_causal=True), memory))
        return self.decoder_norm(rows) @ self.embedding.table.T, 0.0


class Separable(nn.Module):
    def __init__(self, kernel: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.depthwise = nn.Conv1d(
            inputs, inputs, kernel, padding=kernel - 1, groups=inputs, bias=False
        )
        self.pointwise = nn.Linear(inputs, outputs)

    def forward(self, rows: Tensor) -> Tensor:
        return self.pointwise(self.depthwise(rows.mT)[..., : rows.shape[1]].mT)


class Experts(nn.Module):
    def __init__(self, config: Json) -> None:
        super().__init__()
        hidden, width, count = config["hidden"], config["filter"], config["experts"]
        self.gate, self.noise = (
            nn.Linear(hidden, count, bias=False),
            nn.Linear(hidden, count, bias=False),
        )
        self.experts = nn.ModuleList(
            nn.Sequential(
                nn.Linear(hidden, width, bias=False),
                nn.ReLU(),
                nn.Linear(width, hidden, bias=False),
            )
            for _ in range(count)
        )
        self.balance: Tensor | float = 0.0

    def forward(self, batch: Tensor) -> Tensor:
        rows = batch.flatten(0, 1)
        clean, spread = (
            self.gate(rows).float(),
            functional.softplus(self.noise(rows).float()) + 0.01,
        )
        noisy = clean + torch.randn_like(clean) * spread
        top, ranking = noisy.topk(3)
        gates, chosen = top[:, :2].softmax(1), ranking[:, :2]
        rival = torch.where(noisy > top[:, 2:], top[:, 2:], top[:, 1:2])
        load, importance = (
            torch.special.ndtr((clean - rival) / spread),
            torch.zeros_like(clean).scatter(1, chosen, gates),
        )
        self.balance = 0.01 * sum(
            it.var() / it.mean() ** 2 for it in [load.sum(0), importance.sum(0)]
        )
        order, counts = (
            chosen.flatten().argsort(),
            chosen.flatten().bincount(minlength=len(self.experts)),
        )
        shares = rows.index_select(0, order // 2).split(counts.tolist())
        outputs = torch.cat(
            [expert(share) for expert, share in zip(self.experts, shares)]
        )
        mixed = (
            outputs.index_select(0, order.argsort()).view(len(rows), 2, -1)
            * gates[..., None]
        )
        return mixed.sum(1).view_as(batch)


class Compressed(nn.Module):
    def __init__(self, config: Json) -> None:
        super().__init__()
        self.attention, self.compression = (
            Attention(config),
            nn.Linear(STRIDE * config["hidden"], config["hidden"]),
        )

    def forward(self, rows: Tensor) -> Tensor:
        slots = (rows.shape[1] - 1) // STRIDE
        memory = self.compression(
            rows[:, : slots * STRIDE].reshape(len(rows), slots, -1)
        )
        places = torch.arange(rows.shape[1], device=rows.device)
        return self.attention(
            rows,
            torch.cat([rows[:, :1], memory], 1),
            places[: slots + 1] <= places[:, None] // STRIDE,
        )


class MemoryCompressed(nn.Module):
    def __init__(self, config: Json, tokens: int) -> None:
        super().__init__()
        hidden, width, (first, second) = (
            config["hidden"],
            config["filter"],
            config["kernels"],
        )
        self.embedding, self.norm, self.block = (
            Embedding(config, tokens),
            nn.LayerNorm(hidden),
            config["block"],
        )
        self.experts, self.layers = Experts(config), nn.ModuleList()
        for number in range(config["layers"]):
            convolutions = nn.Sequential(
                Separable(first, hidden, width),
                nn.ReLU(),
                Separable(second, width, hidden),
            )
            blocks = [
                Compressed(config) if number % 2 else Attention(config),
                self.experts if number == config["layers"] // 2 else convolutions,
            ]
            self.layers.extend(Residual(config, it) for it in blocks)

    def forward(self, tokens: Tensor, _context: int) -> tuple[Tensor, Tensor | float]:
        rows = self.embedding(tokens[:, :-1])
        places = torch.arange(rows.shape[1], device=rows.device)
        local = (places <= places[:, None]) & (
            places // self.block >= places[:, None] // self.block - 1
        )
        # Within two blocks, local attention is causal attention, which has a faster kernel.
        sight = (
            {"is_causal": True} if len(places) <= 2 * self.block else {"mask": local}
        )
        for layer in self.layers:
            rows = (
                layer(rows, **sight)
                if isinstance(layer.block, Attention)
                else layer(rows)
            )
        return self.norm(rows) @ self.embedding.table.T, self.experts.balance


class Adapted(nn.Module):
    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base, self.down, self.up = (
            base,
            nn.Linear(base.in_features, rank, bias=False),
            nn.Linear(rank, base.out_features, bias=False),
        )
        nn.init.zeros_(self.up.weight)

    def forward(self, rows: Tensor) -> Tensor:
        return self.base(rows) + self.up(self.down(rows) * 2)


class Tuned(nn.Module):
    """Each matrix has its own adapter, where ours share one among those with the same input."""

    def __init__(self, folder: str, rank: int) -> None:
        super().__init__()
        self.llama = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        for name, parameter in self.llama.named_parameters():
            parameter.requires_grad = "norm" in name
        for module in list(self.llama.model.layers.modules()):
            for name, child in list(module.named_children()):
                if isinstance(child, nn.Linear):
                    setattr(module, name, Adapted(child, rank))

    def forward(self, tokens: Tensor, context: int) -> tuple[Tensor, Tensor | float]:
        return self.llama(
            tokens[:, :-1], logits_to_keep=tokens.shape[1] - context, use_cache=False
        ).logits, 0.0
