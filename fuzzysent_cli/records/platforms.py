"""The layouts of the platforms' exports, as data. docs/input.md lists them with their sources."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Layout:
    # Alternatives, each a list of top-level keys that must all be there.
    marks: tuple[str, ...]
    # If given, the record may have no key but the marks and these.
    only: str | None = None
    # The type, or one of the values, that each of these paths must have.
    when: Mapping[str, type | tuple[Any, ...]] = field(default_factory=dict)

    # A page: the path of its list of posts.
    posts: str | None = None
    # A post: the paths of its text, fullest first. `a + b` joins two.
    texts: tuple[str, ...] = ()
    html: bool = False
    # What stands in the place of a text that was taken down.
    removed: tuple[str, ...] = ()
    # With neither `posts` nor `texts`, the layout is an event that is no post.


LAYOUTS: tuple[Layout, ...] = ()
