"""Rewrites the recogniser's wide layers in 8-bit integers, which takes about a third off its time.

onnxruntime's own quantiser turns convolutions into a slow integer form, and leaves the error below in.
Rounding a layer's weights shifts its mean output, and that alone makes the model drop faint letters. So
each layer's mean input is taken from one drawn line, and its bias makes up for the shift.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnx
from onnx import GraphProto, NodeProto
from onnx.helper import make_empty_tensor_value_info, make_node, make_opsetid
from onnx.numpy_helper import from_array, to_array

from pipeline.screens.pixels.screen import Pixels

# Two 1x1 convolutions with a GELU between them, and the layer that gives each letter's chance.
BLOCK = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
HEAD = ["MatMul", "Add"]
# Weights keep seven bits, since a processor without VNNI overflows on eight.
LARGEST = 63
_FUSED = "com.microsoft"

# Runs a model on one image, and returns all its outputs.
Run = Callable[[bytes, Pixels], list[Pixels]]


class _Layer(NamedTuple):
    """`weights` has a row for each input channel."""

    weights: Pixels
    bias: Pixels
    mean_input: Pixels


def in_eight_bits(path: Path, run: Run) -> bytes:
    model = onnx.load(path)
    graph = model.graph
    nodes = _without_identities(graph)
    starts = [at for at in range(len(nodes)) if _is(BLOCK, nodes[at:])]
    head = max(at for at in range(len(nodes)) if _is(HEAD, nodes[at:]))
    wide = [*(at + step for at in starts for step in (0, len(BLOCK) - 2)), head]

    graph.output.extend(make_empty_tensor_value_info(nodes[at].input[0]) for at in wide)
    inputs = run(model.SerializeToString(), _sample())[1:]
    del graph.output[1:]

    stored = {tensor.name: tensor for tensor in graph.initializer}
    layers = {}
    for at, given in zip(wide, inputs, strict=True):
        weights, bias = (to_array(stored.pop(node.input[1])).squeeze() for node in nodes[at : at + 2])
        mean = given.mean(axis=(0, 1) if at == head else (0, 2, 3))
        layers[at] = _Layer(weights if at == head else weights.T, bias, mean)

    rewritten = GraphProto(name=graph.name, input=graph.input, output=graph.output)
    rewritten.initializer.extend(stored.values())
    nodes[head : head + len(HEAD)] = [
        _product(rewritten, nodes[head].input[0], layers[head], nodes[head + 1].output[0])
    ]
    for at in reversed(starts):
        end = at + len(BLOCK)
        nodes[at:end] = _block(
            rewritten, nodes[at].input[0], layers[at], layers[end - 2], nodes[end - 1].output[0]
        )
    rewritten.node.extend(nodes)
    model.graph.CopyFrom(rewritten)
    model.opset_import.append(make_opsetid(_FUSED, 1))
    return bytes(model.SerializeToString())


def _is(pattern: list[str], nodes: list[NodeProto]) -> bool:
    return [node.op_type for node in nodes[: len(pattern)]] == pattern


def _without_identities(graph: GraphProto) -> list[NodeProto]:
    same: dict[str, str] = {}
    for node in graph.node:
        node.input[:] = [same.get(name, name) for name in node.input]
        if node.op_type == "Identity":
            same[node.output[0]] = node.input[0]
    return [node for node in graph.node if node.op_type != "Identity"]


def _sample() -> Pixels:
    line = np.full((24, 150, 3), 255, np.uint8)
    cv2.putText(
        line, "Sample text, 1,024.75", (4, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (20, 20, 20), 1, cv2.LINE_AA
    )
    return cv2.resize(line, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)


def _block(graph: GraphProto, given: str, first: _Layer, second: _Layer, result: str) -> Iterator[NodeProto]:
    """With the channels last, a 1x1 convolution is a product of matrices."""
    turned, widened, bent, narrowed = (f"{result}.{step}" for step in range(4))
    yield make_node("Transpose", [given], [turned], perm=[0, 2, 3, 1])
    yield _product(graph, turned, first, widened)
    yield make_node("FastGelu", [widened], [bent], domain=_FUSED)
    yield _product(graph, bent, second, narrowed)
    yield make_node("Transpose", [narrowed], [result], perm=[0, 3, 1, 2])


def _product(graph: GraphProto, given: str, layer: _Layer, result: str) -> NodeProto:
    """Also adds the layer's numbers to the graph."""
    scale = np.abs(layer.weights).max(axis=0) / LARGEST + np.float32(1e-12)
    rounded = np.rint(layer.weights / scale)
    bias = layer.bias + layer.mean_input @ (layer.weights - rounded * scale)
    names = [f"{result}.{part}" for part in ("weights", "scale", "bias")]
    graph.initializer.extend(map(from_array, (rounded.astype(np.int8), scale, bias), names))
    return make_node("DynamicQuantizeMatMul", [given, *names[:2], "", names[2]], [result], domain=_FUSED)
