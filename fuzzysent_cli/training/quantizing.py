"""Int8 graphs for scoring on a CPU. No scale depends on the batch, so no post affects another.

Weights take 7 bits: on x86 processors without VNNI, 8-bit products would overflow.
"""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_node, make_opsetid
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from onnxscript.optimizer import optimize

from fuzzysent_cli.training.export import quietly

_WEIGHT_LIMIT = 63


class _Samples(CalibrationDataReader):
    def __init__(self, samples: Iterable[dict[str, np.ndarray]]) -> None:
        self._samples = iter(samples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._samples, None)


def quantize_convolutions(
    graph: onnx.ModelProto, samples: Iterable[dict[str, np.ndarray]]
) -> onnx.ModelProto:
    """The convolutions and the sums between them, with scales fixed from the samples."""
    with quietly(), tempfile.TemporaryDirectory() as folder:
        graph = optimize(graph)
        made_by = {output: node.op_type for node in graph.graph.node for output in node.output}
        follows = {"Relu": "Conv", "Add": "Relu"}
        names = [
            node.name
            for node in graph.graph.node
            if node.op_type == "Conv"
            or follows.get(node.op_type, "") in [made_by.get(name) for name in node.input]
        ]
        inputs = [node.name for node in graph.graph.input]
        source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(graph, source)
        reader = _Samples({name: sample[name] for name in inputs} for sample in samples)
        quantize_static(
            source,
            target,
            reader,
            per_channel=True,
            reduce_range=True,
            activation_type=QuantType.QUInt8,
            nodes_to_quantize=names,
        )
        return onnx.load(target)


def quantize_products(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Each product with a weight matrix, with a scale for each token: an encoder's outliers defeat fixed ones."""
    with quietly():
        graph = optimize(graph, input_size_limit=1 << 30, output_size_limit=1 << 30)
    weights = {weight.name: weight for weight in graph.graph.initializer}
    constants: dict[str, np.ndarray] = {
        "int8/last": np.array([-1]),
        "int8/step": np.array(1 / 127, np.float32),
        "int8/tiny": np.array(1e-12, np.float32),
        "int8/zero": np.array(128, np.uint8),
    }
    nodes, scaled = [], set()
    for node in graph.graph.node:
        if node.op_type != "MatMul" or node.input[1] not in weights or len(weights[node.input[1]].dims) != 2:
            nodes.append(node)
            continue
        (x, w), (y,) = node.input, node.output
        matrix = onnx.numpy_helper.to_array(weights[w])
        constants[f"{w}/scale"] = np.abs(matrix).max(axis=0).clip(1e-12) / np.float32(_WEIGHT_LIMIT)
        constants[f"{w}/int8"] = np.rint(matrix / constants[f"{w}/scale"]).astype(np.int8)
        if x not in scaled:
            scaled.add(x)
            nodes += [
                make_node("Abs", [x], [f"{x}/size"]),
                make_node("ReduceMax", [f"{x}/size", "int8/last"], [f"{x}/most"]),
                make_node("Add", [f"{x}/most", "int8/tiny"], [f"{x}/range"]),
                make_node("Div", [x, f"{x}/range"], [f"{x}/unit"]),
                make_node("QuantizeLinear", [f"{x}/unit", "int8/step", "int8/zero"], [f"{x}/int8"]),
            ]
        operands = [f"{x}/int8", f"{w}/int8", "int8/step", f"{w}/scale", "int8/zero"]
        nodes += [
            make_node("MatMulIntegerToFloat", operands, [f"{y}/unit"], domain="com.microsoft"),
            make_node("Mul", [f"{y}/unit", f"{x}/range"], [y]),
        ]
    used = {name for node in nodes for name in node.input}
    kept = [weight for name, weight in weights.items() if name in used]
    kept += [onnx.numpy_helper.from_array(array, name) for name, array in constants.items() if name in used]
    body = onnx.helper.make_graph(nodes, "int8", graph.graph.input, graph.graph.output, kept)
    opsets = [*graph.opset_import, make_opsetid("com.microsoft", 1)]
    return onnx.helper.make_model(body, opset_imports=opsets, ir_version=graph.ir_version)
