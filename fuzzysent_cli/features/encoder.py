"""The input of a pretrained encoder: its own tokenizer's pieces."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from fuzzysent_cli.errors import require_extra
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.sequence import Run, equal_length_groups
from fuzzysent_cli.features.state import State

_TOKENS_A_RUN = 384


class EncoderInputs:
    def __init__(self, definition: str, most_pieces: int) -> None:
        require_extra("transformers", "a transformer model")
        from tokenizers import Tokenizer

        self._definition = definition
        self.most_pieces = most_pieces
        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(most_pieces)
        # A post that says "</s>" means the characters.
        self._tokenizer.encode_special_tokens = True

    def pieces(self, cleaned: Sequence[str]) -> list[list[int]]:
        return [self._tokenizer.encode(text).ids if text else [] for text in cleaned]

    def is_cut(self, cleaned: str) -> bool:
        # A piece holds at least one byte, so a short text need not be encoded again.
        return len(cleaned.encode()) > self.most_pieces // 2 and bool(
            self._tokenizer.encode(cleaned).overflowing
        )

    def runs(self, posts: Posts) -> Iterator[Run]:
        pieces = self.pieces(posts.cleaned)
        for rows, _ in equal_length_groups(np.array(list(map(len, pieces)), np.intp), _TOKENS_A_RUN):
            yield rows, {"pieces": np.array([pieces[row] for row in rows], np.int64)}

    def state(self) -> dict[str, np.ndarray]:
        definition = np.frombuffer(self._definition.encode(), np.uint8)
        return {"tokenizer": definition, "most_pieces": np.array(self.most_pieces)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state["tokenizer"].tobytes().decode(), int(state["most_pieces"]))
