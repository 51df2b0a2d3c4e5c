"""Int8 graphs for scoring on a CPU. No scale depends on the batch, so no post affects another."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx.helper import make_node, make_opsetid
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from onnxscript.optimizer import optimize

from fuzzysent_cli.training.export import quietly

# Weights take 7 bits. With 8, products overflow on x86 processors without VNNI.
_WEIGHT_LIMIT = 63
_SMOOTHING = 0.6

Samples = Iterable[dict[str, np.ndarray]]


class _Samples(CalibrationDataReader):
    def __init__(self, samples: Samples) -> None:
        self._samples = iter(samples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._samples, None)


def quantize_convolutions(graph: onnx.ModelProto, samples: Samples) -> onnx.ModelProto:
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


def _channel_ranges(graph: onnx.ModelProto, names: list[str], samples: Samples) -> dict[str, np.ndarray]:
    """How large each channel of these values is on the samples (its root mean square)."""
    graph.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    session = onnxruntime.InferenceSession(graph.SerializeToString(), providers=["CPUExecutionProvider"])
    del graph.graph.output[-len(names) :]
    squares = [
        [np.square(x).reshape(-1, x.shape[-1]).mean(axis=0) for x in session.run(names, run)]
        for run in samples
    ]
    return {name: np.sqrt(np.mean(runs, axis=0)) for name, *runs in zip(names, *squares, strict=True)}


def _token_quantizer(x: str) -> list[onnx.NodeProto]:
    return [
        make_node("Mul", [x, f"{x}/damping"], [f"{x}/damped"]),
        make_node("Abs", [f"{x}/damped"], [f"{x}/size"]),
        make_node("ReduceMax", [f"{x}/size", "int8/last"], [f"{x}/most"]),
        make_node("Add", [f"{x}/most", "int8/tiny"], [f"{x}/range"]),
        make_node("Div", [f"{x}/damped", f"{x}/range"], [f"{x}/unit"]),
        make_node("QuantizeLinear", [f"{x}/unit", "int8/step", "int8/zero"], [f"{x}/int8"]),
    ]


def quantize_products(graph: onnx.ModelProto, samples: Samples) -> onnx.ModelProto:
    """Each product with a weight matrix, with a scale for each token.

    A few of an encoder's channels are far larger than the rest. Part of that is first moved into the
    weights (SmoothQuant; Xiao et al. 2023).
    """
    with quietly():
        graph = optimize(graph, input_size_limit=1 << 30, output_size_limit=1 << 30)
    weights = {weight.name: weight for weight in graph.graph.initializer}
    matrices = {name for name, weight in weights.items() if len(weight.dims) == 2}
    products = {
        node.output[0]: node.input[0]
        for node in graph.graph.node
        if node.op_type == "MatMul" and node.input[1] in matrices
    }
    ranges = _channel_ranges(graph, sorted(set(products.values())), samples)
    constants: dict[str, np.ndarray] = {
        "int8/last": np.array([-1]),
        "int8/step": np.array(1 / 127, np.float32),
        "int8/tiny": np.array(1e-12, np.float32),
        "int8/zero": np.array(128, np.uint8),
    }
    nodes = []
    for node in graph.graph.node:
        if node.output[0] not in products:
            nodes.append(node)
            continue
        (x, w), (y,) = node.input, node.output
        if f"{x}/damping" not in constants:
            excess = (ranges[x] / max(np.median(ranges[x]), 1e-12)).clip(1)
            constants[f"{x}/damping"] = (excess**-_SMOOTHING).astype(np.float32)
            nodes += _token_quantizer(x)
        matrix = onnx.numpy_helper.to_array(weights[w]) / constants[f"{x}/damping"][:, None]
        constants[f"{y}/scale"] = np.abs(matrix).max(axis=0).clip(1e-12) / np.float32(_WEIGHT_LIMIT)
        constants[f"{y}/weights"] = np.rint(matrix / constants[f"{y}/scale"]).astype(np.int8)
        constants[f"{y}/zero"] = np.zeros(matrix.shape[1], np.int8)
        operands = [f"{x}/int8", f"{y}/weights", "int8/step", f"{y}/scale", "int8/zero", f"{y}/zero"]
        nodes += [
            make_node("MatMulIntegerToFloat", operands, [f"{y}/product"], domain="com.microsoft"),
            make_node("Mul", [f"{y}/product", f"{x}/range"], [y]),
        ]
    used = {name for node in nodes for name in node.input}
    kept = [weight for name, weight in weights.items() if name in used]
    kept += [onnx.numpy_helper.from_array(array, name) for name, array in constants.items() if name in used]
    body = onnx.helper.make_graph(nodes, "int8", graph.graph.input, graph.graph.output, kept)
    opsets = [*graph.opset_import, make_opsetid("com.microsoft", 1)]
    return onnx.helper.make_model(body, opset_imports=opsets, ir_version=graph.ir_version)
