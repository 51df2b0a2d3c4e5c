"""What the user asked of a text stage. It travels in each record as `fsent.asked`, for later stages."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.source import Batch
from fuzzysent_cli.text.settings import Entry, TextSettings
from fuzzysent_cli.text.user_lexicon import checked_entry, read_user_lexicon

# A larger lexicon travels as its path and digest.
_MOST_INLINE_BYTES = 2000
_NOTHING: dict[str, Any] = {}


class Request(NamedTuple):
    # As it is written in a record, and as changes to TextSettings.
    carried: dict[str, Any]
    changes: dict[str, Any]


def _digest(entries: list[Entry]) -> str:
    return hashlib.sha256(orjson.dumps(entries)).hexdigest()[:16]


def _carried_lexicon(path: str) -> Any:
    entries = read_user_lexicon(path)
    if len(orjson.dumps(entries)) <= _MOST_INLINE_BYTES or not Path(path).is_file():
        return list(map(list, entries))
    return {"path": str(Path(path).resolve()), "digest": _digest(entries)}


def _entries(carried: Any) -> list[Entry]:
    if isinstance(carried, list):
        return [
            checked_entry(str(term), str(value), str(kind), "fsent.asked") for term, value, kind in carried
        ]
    # A record can name any file, so nothing that is read from it may show in a message.
    try:
        if (
            Path(carried["path"]).is_file()
            and _digest(entries := read_user_lexicon(carried["path"])) == carried["digest"]
        ):
            return entries
    except FsentError, OSError:
        pass
    raise FsentError(
        f"the lexicon {carried['path']} is gone or has changed since the earlier stage; run that again"
    )


class Requests:
    """This command's own options, added to those that a record carries."""

    def __init__(self, lexicons: Sequence[str] = (), **options: Any) -> None:
        options["lexicons"] = [_carried_lexicon(path) for path in lexicons]
        # A shell can pass bytes that are no text, and so can be in no post.
        options["drop"] = [os.fsencode(term).decode(errors="replace") for term in options.get("drop") or ()]
        self._own = {name: value for name, value in options.items() if value}
        self._request = lru_cache(maxsize=16)(self._resolve)
        self.own = self._request(b"{}")

    def _resolve(self, carried_json: bytes) -> Request:
        carried = orjson.loads(carried_json)
        for name, value in self._own.items():
            earlier = carried.get(name, []) if isinstance(value, list) else None
            carried[name] = (
                value if earlier is None else earlier + [item for item in value if item not in earlier]
            )
        changes = {name: value for name, value in carried.items() if name != "lexicons"}
        if "lexicons" in carried:
            changes["lexicon"] = [entry for lexicon in carried["lexicons"] for entry in _entries(lexicon)]
        hash(TextSettings().updated(changes))
        return Request(carried, changes)

    def groups(self, batch: Batch) -> Iterator[tuple[Request, Sequence[int]]]:
        """The batch's posts that have text, by what is asked for them."""
        carried = [None] * len(batch.records)
        if "fsent" in batch.keys:
            carried = [record.get("fsent", _NOTHING).get("asked") for record in batch.records]
        rows: dict[bytes, Any] = {}
        if carried and carried.count(carried[0]) == len(carried) and not batch.textless:
            rows[orjson.dumps(carried[0] or {}, default=str)] = range(len(carried))
        else:
            for index, (asked, text) in enumerate(zip(carried, batch.texts, strict=True)):
                if text is not None:
                    rows.setdefault(orjson.dumps(asked or {}, default=str), []).append(index)
        for key, indexes in rows.items():
            try:
                request = self._request(key)
            except FsentError as error:
                batch.fail(indexes[0], str(error))
            except AttributeError, KeyError, TypeError, ValueError:
                batch.fail(indexes[0], "fsent.asked is not as fsent wrote it; remove the field 'fsent'")
            yield request, indexes
