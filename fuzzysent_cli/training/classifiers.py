"""The hybrid's four scikit-learn classifiers, and their ONNX graphs over sparse rows.

skl2onnx's graphs take dense rows, which here would be 40,000 values a post.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from scipy.sparse import csr_matrix
from sklearn.ensemble import AdaBoostClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.document import padded_runs
from fuzzysent_cli.features.document_block import Entries
from fuzzysent_cli.model.runtime import Graph
from fuzzysent_cli.training.corpus import batch_slices

_OPSET, _IR_VERSION = 18, 9
# The logit of a label that no training row has.
_IMPOSSIBLE = -1e4

Settings = dict[str, Any]


def _logistic(c: float, rows: int, settings: Settings, seed: int) -> Any:
    return LogisticRegression(alpha=1 / c, solver="lbfgs", max_iter=1000)


def _svm(c: float, rows: int, settings: Settings, seed: int) -> Any:
    return LinearSVC(C=c, random_state=seed)


def _mlp(c: float, rows: int, settings: Settings, seed: int) -> Any:
    # scikit-learn divides this penalty by the batch's size, where C is against the whole set.
    batch = min(rows, settings["batch_size"])
    return MLPClassifier(
        (settings["hidden"],),
        alpha=batch / (c * rows),
        batch_size=batch,
        learning_rate_init=settings["learning_rate"],
        max_iter=settings["epochs"],
        random_state=seed,
    )


def _adaboost(c: float, rows: int, settings: Settings, seed: int) -> Any:
    # AdaBoost's row weights add up to 1, which would leave the penalty to outweigh all the data.
    return AdaBoostClassifier(LinearSVC(C=c * rows), n_estimators=settings["rounds"], random_state=seed)


Maker = Callable[[float, int, Settings, int], Any]
CLASSIFIERS: dict[str, Maker] = {"logistic": _logistic, "svm": _svm, "mlp": _mlp, "adaboost": _adaboost}


def fit_classifier(
    make: Maker, settings: Settings, seed: int, c: float, features: csr_matrix, targets: np.ndarray
) -> Any:
    """`targets` has each row's weight for each label. A row that has several is given once for each."""
    rows, labels = targets.nonzero()
    weights = targets[rows, labels].astype(np.float64)
    if not np.array_equal(rows, np.arange(len(targets))):
        features = features[rows]
    classifier = make(c, len(rows), settings, seed)
    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return classifier.fit(features, labels, sample_weight=weights / weights.mean())
    except ValueError as error:
        if "worse than random" not in str(error):
            raise
        raise FsentError("AdaBoost's first SVM does no better than chance; use classifier=logistic") from None


def _by_class(weights: np.ndarray) -> np.ndarray:
    """scikit-learn gives two classes one column, the second's lead over the first."""
    return np.concatenate([-weights, weights], axis=-1) / 2 if weights.shape[-1] == 1 else weights


def _layers(classifier: Any, placed: np.ndarray) -> tuple[dict[str, np.ndarray], list[onnx.NodeProto]]:
    """The first layer's `weights` and `bias`, and the way from its output, `first`, to `scores`."""
    node = helper.make_node
    if isinstance(classifier, MLPClassifier):
        arrays = {"weights": classifier.coefs_[0], "bias": classifier.intercepts_[0]}
        arrays["output"] = _by_class(classifier.coefs_[1]) @ placed
        arrays["output_bias"] = _by_class(classifier.intercepts_[1]) @ placed
        return arrays, [
            node("Relu", ["first"], ["hidden"]),
            node("Gemm", ["hidden", "output", "output_bias"], ["scores"]),
        ]
    members = classifier.estimators_ if isinstance(classifier, AdaBoostClassifier) else [classifier]
    arrays = {
        "weights": np.hstack([_by_class(member.coef_.T) for member in members]),
        "bias": np.hstack([_by_class(member.intercept_) for member in members]),
    }
    if not isinstance(classifier, AdaBoostClassifier):
        return arrays | {"placed": placed}, [node("MatMul", ["first", "placed"], ["scores"])]
    votes = classifier.estimator_weights_[None, : len(members)]
    arrays |= {
        "shape": np.array([-1, len(members), len(placed)]),
        "placed": placed,
        "votes": votes / votes.sum(),
    }
    return arrays, [
        node("Reshape", ["first", "shape"], ["members"]),
        node("ArgMax", ["members"], ["choices"], axis=2, keepdims=0),
        node("Gather", ["placed", "choices"], ["ballots"]),
        node("MatMul", ["votes", "ballots"], ["tally"]),
        node("Squeeze", ["tally", "axis"], ["scores"]),
    ]


def classifier_graph(classifier: Any, label_count: int) -> onnx.ModelProto:
    """A post comes as the `columns` and `values` of its row. Sums are in double precision."""
    placed = np.eye(label_count)[classifier.classes_]
    arrays, rest = _layers(classifier, placed)
    arrays["bias"] = arrays["bias"].astype(np.float64)
    arrays |= {"axis": np.array([1]), "absent": _IMPOSSIBLE * (1 - placed.sum(axis=0))}
    node = helper.make_node
    nodes = [
        node("Gather", ["weights", "columns"], ["stored"]),
        node("Cast", ["stored"], ["used"], to=TensorProto.DOUBLE),
        node("Unsqueeze", ["values", "axis"], ["row"]),
        node("MatMul", ["row", "used"], ["product"]),
        node("Squeeze", ["product", "axis"], ["sums"]),
        node("Add", ["sums", "bias"], ["first"]),
        *rest,
        node("Add", ["scores", "absent"], ["logits"]),
    ]
    tensor = helper.make_tensor_value_info
    graph = helper.make_graph(
        nodes,
        "hybrid",
        [
            tensor("columns", TensorProto.INT64, ["posts", "entries"]),
            tensor("values", TensorProto.DOUBLE, ["posts", "entries"]),
        ],
        [tensor("logits", TensorProto.DOUBLE, ["posts", label_count])],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)


def classifier_logits(classifier: Any, features: csr_matrix, label_count: int) -> np.ndarray:
    """Through the exported graph, so that held-out rows are judged as `predict` would score them."""
    graph = Graph(classifier_graph(classifier, label_count).SerializeToString())
    logits = []
    for rows in batch_slices(features.shape[0]):
        cells, count = features[rows].tocoo(), rows.stop - rows.start
        runs = padded_runs(Entries(cells.row, cells.col, cells.data), np.ones(count, bool))
        logits.append(graph.logits(runs, count, label_count))
    return np.concatenate(logits)
