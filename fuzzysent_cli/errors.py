"""The errors that a user can cause and mend. Each prints as one line."""

from importlib.util import find_spec

# The modules that each extra brings.
_EXTRA_MODULES = {
    "train": ("torch", "sklearn", "onnx", "onnxscript"),
    "transformers": ("torch", "onnx", "transformers", "tokenizers"),
    "vi": ("underthesea",),
    "plot": ("matplotlib",),
    "cluster": ("distributed",),
}


class FsentError(Exception):
    """A data or run-time error. The message gives the place, the cause and the remedy."""

    exit_status = 1


class UsageError(FsentError):
    """The command line asks for something that cannot be done."""

    exit_status = 2


def brief(cause: object) -> str:
    """A library's message, short enough to stand in our one line."""
    return " ".join(str(cause).split())[:200]


def require_extra(extra: str, purpose: str) -> None:
    """Stop with the install line unless the extra's packages are there."""
    if not all(find_spec(module) for module in _EXTRA_MODULES[extra]):
        raise FsentError(
            f"{purpose} needs the '{extra}' extra: pip install 'fuzzysent-cli[{extra}]' "
            f"(in a checkout: pip install '.[{extra}]')"
        )


def require_gensim(purpose: str) -> None:
    if not find_spec("gensim"):
        raise FsentError(
            f"{purpose} needs gensim, which pip cannot build; in a checkout, run scripts/install_gensim.sh"
        )
