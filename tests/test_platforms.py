"""Each platform's layout gives its posts' full texts, in the first command of a pipe and in the next."""

import json

import pytest

FULL = "the whole post"
CUT = "RT @someone: the wh…"
RETWEETED = {"type": "retweeted", "id": "9"}
V2_RETWEET = {"id": "1", "text": CUT, "referenced_tweets": [RETWEETED]}
V2_INCLUDES = {"tweets": [{"id": "9", "text": "the…", "note_tweet": {"text": FULL}}]}
SKY_COMMIT = {"operation": "create", "collection": "app.bsky.feed.post", "record": {"text": FULL}}
SKY_VIEW = {"uri": "at://did:example:1/app.bsky.feed.post/a", "record": {"text": FULL}}
JETSTREAM = "network.bsky.jetstream.subscribeEvents#"
TOOT = {"content": '<p>the<br />whole</p><p><a href="x">po<span>st</span></a></p>', "reblog": None}
COMMENT = {"subreddit": "example", "score": 3, "body": FULL}

POSTS = [
    {"id_str": "1", "text": "the…", "truncated": True, "extended_tweet": {"full_text": FULL}},
    {
        "id_str": "1",
        "full_text": CUT,
        "retweeted_status": {"text": "…", "extended_tweet": {"full_text": FULL}},
    },
    {"id_str": "1", "text": FULL, "quoted_status": {"text": "another"}},
    {"text": "the…", "retweeted_status.text": "", "extended_tweet.full_text": FULL},
    {"statuses": [{"id_str": "1", "full_text": FULL}], "search_metadata": {}},
    {"data": [V2_RETWEET], "includes": V2_INCLUDES, "meta": {"result_count": 1}},
    {"data": V2_RETWEET, "includes": V2_INCLUDES, "matching_rules": []},
    {"id": "1", "text": CUT, "referenced_tweets": [RETWEETED | {"text": FULL}]},
    {"id": "1", "text": FULL, "referenced_tweets": [{"type": "quoted", "id": "9", "text": "another"}]},
    {"id": "1", "text": "the…", "note_post": {"text": FULL}},
    {"tweet": {"id_str": "1", "full_text": FULL}},
    {"noteTweet": {"core": {"text": FULL}}},
    {"rawContent": CUT, "renderedContent": CUT, "retweetedTweet": {"rawContent": FULL}},
    {"content": FULL, "renderedContent": "shortened", "retweetedTweet": None},
    {"did": "did:example:1", "time_us": 1, "kind": "commit", "commit": SKY_COMMIT},
    {"$type": "message", "payload": {"$type": JETSTREAM + "commit", **SKY_COMMIT}},
    {"$type": JETSTREAM + "commit", "did": "did:example:1", **SKY_COMMIT},
    SKY_VIEW,
    {"feed": [{"post": SKY_VIEW}], "cursor": "a"},
    {"posts": [SKY_VIEW]},
    TOOT,
    {"content": "", "reblog": TOOT},
    {"stream": ["public"], "event": "update", "payload": json.dumps(TOOT)},
    COMMENT,
    {"subreddit": "example", "title": "the whole", "selftext": "post"},
    {"subreddit": "example", "title": FULL, "selftext": "[removed]"},
    {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": COMMENT}]}},
    # Ordinary records that share a key with some layout
    {"text": FULL, "delete": {"after": 3}, "data": [1], "errors": []},
    {" Tweet Text": FULL, "comment": "a remark on it"},
    {"tweet": FULL, "post": {"id": 1}},
]
EVENTS = [
    {"delete": {"status": {"id_str": "3"}}},
    {"limit": {"track": 12}},
    {"errors": [{"title": "operational-disconnect"}]},
    {"did": "did:example:1", "time_us": 1, "kind": "identity", "identity": {}},
    {
        "did": "did:example:1",
        "time_us": 1,
        "commit": {"operation": "delete", "collection": "app.bsky.feed.post"},
    },
    {"did": "did:example:1", "time_us": 1, "commit": SKY_COMMIT | {"collection": "com.example.note"}},
    {"$type": "message", "payload": {"$type": JETSTREAM + "account"}},
    {"stream": ["public"], "event": "delete", "payload": "1"},
    {"kind": "more", "data": {"children": ["a"]}},
]


def cleaned(run):
    return [record.get("fsent", {}).get("clean") for record in run.records]


def test_each_layout_gives_its_full_text_and_events_are_counted(fsent):
    first = fsent("clean", input=[*EVENTS, *POSTS, {"meta": {"result_count": 0}}])
    assert cleaned(first) == [FULL] * len(POSTS)
    assert first.stderr == f"fsent: left out {len(EVENTS)} events that are not posts\n"
    assert cleaned(fsent("clean", "--preset", "light", input=first.stdout)) == [FULL] * len(POSTS)


def test_a_removed_comment_has_no_text_and_keeps_its_score(fsent):
    removed, kept = fsent("predict", "-m", "rule", input=[COMMENT | {"body": "[deleted]"}, COMMENT]).records
    assert removed["prediction"] is None
    assert kept["prediction"]
    assert kept["score"] == 3


def test_a_cut_retweet_without_its_original_is_reported(fsent):
    assert fsent("clean", input=[V2_RETWEET, V2_RETWEET]).stderr.count("cut short") == 1


def test_the_archive_takes_long_posts_from_the_file_beside_it(fsent, tmp_path):
    opening = "this one goes on and on and on well past the end"
    tweets = [
        {"tweet": {"created_at": "Fri Mar 01 10:00:01 +0000 2024", "full_text": f"{opening}…"}},
        {"tweet": {"created_at": "Fri Mar 01 10:00:01 +0000 2024", "full_text": "a short one"}},
    ]
    notes = [{"noteTweet": {"createdAt": "2024-03-01T10:00:00.000Z", "core": {"text": f"{opening} of it"}}}]
    (tmp_path / "tweets.js").write_text(f"window.YTD.tweets.part0 = {json.dumps(tweets, indent=2)}")
    (tmp_path / "note-tweet.js").write_text(f"window.YTD.note_tweet.part0 = {json.dumps(notes, indent=2)}")
    assert cleaned(fsent("clean", tmp_path / "tweets.js")) == [f"{opening} of it", "a short one"]


@pytest.mark.parametrize("output_format", ["jsonl", "csv"])
def test_a_retweets_full_text_outlives_predict(fsent, tmp_path, output_format):
    page = {"data": [V2_RETWEET], "includes": V2_INCLUDES}
    scored = tmp_path / f"scored.{output_format}"
    scored.write_bytes(fsent("predict", "-m", "rule", "--format", output_format, input=[page]).stdout)
    assert fsent("clean", scored).records[0]["fsent"]["clean"] == FULL
