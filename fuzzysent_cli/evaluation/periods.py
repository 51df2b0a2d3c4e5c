"""Reads a post's time, and gives the hour, day, week or month that holds it."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from typing import Any
from zoneinfo import ZoneInfo

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.evaluation.fields import values_of
from fuzzysent_cli.records.source import Batch

USUAL_TIME_FIELDS = (
    *("created_at", "created_utc", "timestamp", "datetime", "date", "time", "created", "published_at"),
    *("tweet_created", "tweet.created_at", "data.created_at", "data.created_utc", "legacy.created_at"),
    *("commit.record.createdAt", "payload.record.createdAt", "record.createdAt", "post.record.createdAt"),
    "time_us",
)
_LONGEST = {"hour": timedelta(hours=1), "day": timedelta(1), "week": timedelta(7), "month": timedelta(31)}
# As epoch numbers, these would fall in the 1970s or after 2500.
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}(?:\d\d)?)", re.ASCII)
_EPOCH = re.compile(r"\d{9,19}(\.\d*)?", re.ASCII)
# As seconds this is the year 5138, so anything larger counts thousandths or less.
_LATEST_SECONDS = 1e11


def zone_named(name: str) -> tzinfo:
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise UsageError(f"unknown --timezone {name!r}; give a name such as UTC or Europe/Paris") from None


def parse_time(value: Any) -> datetime:
    """ISO 8601, Twitter's and e-mail's formats, or seconds to nanoseconds since 1970."""
    text = str(value).strip()
    if compact := _COMPACT.fullmatch(text):
        return datetime.fromisoformat("T".join(compact.groups()))
    if _EPOCH.fullmatch(text):
        seconds = float(text)
        while _LATEST_SECONDS < seconds < _LATEST_SECONDS**2:
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    if text[:4].isdecimal():
        return datetime.fromisoformat(re.sub(r" ?UTC$", "Z", text))
    moment = parsedate_to_datetime(text)
    if not moment.tzinfo:  # the parser passes over a zone that it does not know, and over "PM"
        raise ValueError(text)
    return moment


@dataclass
class Periods:
    every: str
    zone: tzinfo = UTC
    field: str | None = None
    format: str | None = None

    def start_of(self, moment: datetime) -> datetime:
        """A time that states no zone is taken to be in ours."""
        local = moment.astimezone(self.zone) if moment.tzinfo else moment.replace(tzinfo=self.zone)
        if self.every == "hour":  # a fixed offset keeps apart the two hours that share a name in autumn
            offset = timezone(local.utcoffset() or timedelta())
            return local.replace(minute=0, second=0, microsecond=0, tzinfo=offset)
        back = {"day": 0, "week": local.weekday(), "month": local.day - 1}[self.every]
        return datetime(local.year, local.month, local.day) - timedelta(back)

    def name(self, start: datetime) -> str:
        return start.isoformat(timespec="minutes") if self.every == "hour" else start.date().isoformat()

    @property
    def longest(self) -> timedelta:
        return _LONGEST[self.every]

    def _parse(self, value: Any) -> datetime:
        return datetime.strptime(str(value).strip(), self.format) if self.format else parse_time(value)

    def starts(self, batch: Batch) -> list[datetime | None]:
        """Each record's period, or None if it has no time."""
        starts: list[datetime | None] = [None] * len(batch.records)
        for field in [self.field] if self.field else USUAL_TIME_FIELDS:
            for row, value in enumerate(values_of(batch, field)):
                if starts[row] is None and value not in (None, ""):
                    try:
                        starts[row] = self.start_of(self._parse(value))
                    except ValueError, OverflowError, OSError, re.error:
                        forms = "ISO 8601 (2024-01-31T14:05Z), Twitter's format or an epoch number"
                        remedy = "give its --time-format, such as '%d.%m.%Y %H:%M', or another --time-field"
                        batch.fail(row, f"{field} is {value!r:.60}, not {self.format or forms}; {remedy}")
            if None not in starts:
                break
        return starts
