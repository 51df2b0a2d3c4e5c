"""The layouts of the platforms' exports, as data. docs/input.md lists them with their sources."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Layout:
    """A page if it has `posts`, a post if it has `texts`, else an event that is no post."""

    # Alternatives, each a list of top-level keys that must all be there.
    marks: tuple[str, ...]
    # If given, the record may have no keys but a mark's and these.
    only: str | None = None
    # The type, or one of the values, that each of these paths must have.
    when: Mapping[str, type | tuple[Any, ...]] = field(default_factory=dict)

    posts: str | None = None  # the path of the list of posts
    texts: tuple[str, ...] = ()  # paths, fullest first; `a + b` joins two
    inside: str = ""  # what every path of `texts` starts with
    encoded: str | None = None  # a field that holds the post as a string of JSON
    html: bool = False
    removed: tuple[str, ...] = ()  # what stands in for a text that was taken down
    x_post: bool = False  # it may be cut, or refer to the post that it retweets


_X_V1_OWN = ("extended_tweet.full_text", "full_text", "text")
_X_V1 = (*(f"retweeted_status.{path}" for path in _X_V1_OWN), *_X_V1_OWN)
_X_V1_NOTICES = ("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning")
# API v2 has each of these under an older and a newer name.
X_V2_TEXTS = ("note_tweet.text", "note_post.text", "text")
X_V2_REFERENCES = ("referenced_tweets", "referenced_posts")
X_V2_INCLUDES = ("includes.tweets", "includes.posts")
_X_V2_ENVELOPE = "includes meta errors matching_rules __twarc"
_SNSCRAPE = ("retweetedTweet.rawContent", "retweetedTweet.content", "rawContent", "content")

_BLUESKY_POST = ("app.bsky.feed.post",)
_JETSTREAM_V2_EVENTS = tuple(
    f"network.bsky.jetstream.subscribeEvents#{kind}"
    for kind in ("commit", "identity", "account", "sync", "info")
)
_MASTODON = ("reblog.content", "content")
_REDDIT = ("title + selftext + body",)
_REDDIT_REMOVED = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")

# The first that fits is used, so a platform's posts come before its other events.
LAYOUTS = (
    # X API v2: a page, a stream's message, and a post alone or flattened by twarc
    Layout(("data",), only=_X_V2_ENVELOPE, when={"data": list}, posts="data"),
    Layout(("meta",), only=_X_V2_ENVELOPE, when={"meta.result_count": int}, posts="data"),
    Layout(("errors",), only=_X_V2_ENVELOPE, when={"errors": list}),
    Layout(("data",), when={"data.id": str}, texts=X_V2_TEXTS, inside="data.", x_post=True),
    Layout(("note_tweet", "note_post", *X_V2_REFERENCES), texts=X_V2_TEXTS, x_post=True),
    # X API v1.1
    Layout(("statuses",), only="search_metadata", when={"statuses": list}, posts="statuses"),
    Layout(("id_str", "full_text", "extended_tweet", "retweeted_status"), texts=_X_V1, x_post=True),
    *(Layout((notice,), only="", when={notice: dict}) for notice in _X_V1_NOTICES),
    # The X account archive: tweets.js, note-tweet.js and like.js
    Layout(("tweet",), texts=_X_V1, inside="tweet.", x_post=True),
    Layout(("noteTweet",), texts=("noteTweet.core.text",)),
    Layout(("like",), texts=("like.fullText",)),
    # snscrape
    Layout(("rawContent", "content renderedContent", "content retweetedTweet"), texts=_SNSCRAPE),
    # Bluesky: Jetstream v1 and v2, then pages, feed items and post views
    Layout(("did commit",), when={"commit.collection": _BLUESKY_POST}, texts=("commit.record.text",)),
    Layout(("did time_us",), only="kind commit identity account sync cursor"),
    Layout(("payload",), when={"payload.collection": _BLUESKY_POST}, texts=("payload.record.text",)),
    Layout(("payload",), when={"payload.$type": _JETSTREAM_V2_EVENTS}),
    Layout(("did record",), when={"collection": _BLUESKY_POST}, texts=("record.text",)),
    Layout(("$type",), when={"$type": _JETSTREAM_V2_EVENTS}),
    Layout(("feed",), only="cursor", when={"feed": list}, posts="feed"),
    Layout(("posts",), only="cursor hitsTotal", when={"posts": list}, posts="posts"),
    Layout(("post",), texts=("post.record.text",)),
    Layout(("uri record", "uri value"), texts=("record.text", "value.text")),
    # Mastodon: a status, and the streaming API's messages
    Layout(("content reblog", "content spoiler_text", "content reblogs_count"), texts=_MASTODON, html=True),
    Layout(
        ("event payload",),
        when={"event": ("update", "status.update")},
        encoded="payload",
        texts=_MASTODON,
        html=True,
    ),
    Layout(("event stream",), only="payload", when={"stream": list}),
    # Reddit: the dumps' comments and submissions, then the API's listings
    Layout(("subreddit body", "link_id body", "title selftext"), texts=_REDDIT, removed=_REDDIT_REMOVED),
    Layout(("kind data",), when={"kind": ("Listing",), "data.children": list}, posts="data.children"),
    Layout(
        ("kind data",), when={"kind": ("t1", "t3")}, texts=_REDDIT, inside="data.", removed=_REDDIT_REMOVED
    ),
    Layout(("kind data",), when={"kind": ("more", "t2", "t5")}),
)
