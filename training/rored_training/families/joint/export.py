"""The network as two int8 ONNX graphs, for one sentence at a time; and their weights read back, to train on."""

import copy
import logging
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.export import Dim

from rored.extraction.runtime import ENCODER_FILE, SCORER_FILE
from rored_training.families.joint.network import JointNetwork, PairScorer

_OUTPUT_LAYERS = ("tagger.tags", "scorer.classes")  # small, and their errors would go straight into the scores


def _quantised(weight: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    scale = weight.detach().abs().amax(1, keepdim=True).clamp(min=1e-8) / largest
    return (weight.detach() / scale).round().to(torch.int8), scale


class _Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight, scale = _quantised(layer.weight, 63)  # AVX2 sums two products in 16 bits, which 127 would overflow
        self.int8, self.scale, self.bias = nn.Buffer(weight.T.contiguous()), nn.Buffer(scale[:, 0]), layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (inputs, self.int8, self.scale, None, self.bias),
            dtype=inputs.dtype,
            shape=(*inputs.shape[:-1], len(self.scale)),
            version=1,
        )


class _FloatLinear(nn.Module):
    """Holds its weight the way round that ONNX wants, or the exporter would turn it and drop its name."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.turned, self.bias = nn.Buffer(layer.weight.T.contiguous()), layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs @ self.turned + self.bias


class _Int8Embedding(nn.Module):
    def __init__(self, table: nn.Embedding) -> None:
        super().__init__()
        self.int8, self.scale = map(nn.Buffer, _quantised(table.weight, 127))

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.int8).float() * nn.functional.embedding(ids, self.scale)


class _Probabilities(nn.Module):
    def __init__(self, scorer: PairScorer) -> None:
        super().__init__()
        self.scorer = scorer

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        return self.scorer(states, spans).softmax(-1)


def export_onnx(network: JointNetwork, folder: Path) -> None:
    network = copy.deepcopy(network).eval().requires_grad_(False)
    network.encoder.set_attn_implementation("eager")
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Linear):
            network.set_submodule(name, _FloatLinear(layer) if name in _OUTPUT_LAYERS else _Int8Linear(layer))
    tables = network.encoder.embeddings
    tables.word_embeddings = _Int8Embedding(tables.word_embeddings)
    ids, spans = torch.arange(9)[None], torch.tensor([[[1, 2], [3, 5], [6, 7]]])
    states = torch.zeros(1, 9, network.encoder.config.hidden_size)
    _export(network, {"ids": ids, "shapes": ids.clone()}, folder / ENCODER_FILE)
    _export(_Probabilities(network.scorer).eval(), {"states": states, "spans": spans}, folder / SCORER_FILE)


def _export(module: nn.Module, inputs: dict[str, Tensor], path: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists every optional library that is absent
    with warnings.catch_warnings(action="ignore"):
        lengths = {name: {1: Dim.DYNAMIC} for name in inputs}
        program = torch.onnx.export(module, kwargs=inputs, dynamic_shapes=lengths, opset_version=20, verbose=False)
    graph = program.model_proto
    for part in (graph.graph, *graph.graph.node, *graph.graph.value_info, *graph.graph.initializer):
        del part.metadata_props[:]  # stack traces, with the paths of this machine
    onnx.save(graph, path)


def read_onnx_weights(folder: Path) -> dict[str, Tensor]:
    """The weights under their names in the network, as floats again. Other constants of the graphs come along."""
    weights = {
        constant.name: torch.tensor(onnx.numpy_helper.to_array(constant))
        for file in (ENCODER_FILE, SCORER_FILE)
        for constant in onnx.load(folder / file, load_external_data=False).graph.initializer
    }
    for layer in [name.removesuffix(".int8") for name in weights if name.endswith(".int8")]:
        restored = weights.pop(f"{layer}.int8") * weights[f"{layer}.scale"]
        weights[f"{layer}.weight"] = restored.T if weights.pop(f"{layer}.scale").dim() == 1 else restored
    return weights | {name.replace(".turned", ".weight"): each.T for name, each in weights.items() if ".turned" in name}
