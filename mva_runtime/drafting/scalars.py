"""The kind of field that fits some single values."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

from mva_runtime.definitions import fields
from mva_runtime.files.columns import ID_NAME
from mva_runtime.values import parse_date, parse_decimal, parse_or_none, parse_timestamp

CATEGORY_NAME = re.compile(
    r"(.+_)?(status|state|type|kind|stage|priority|severity|level|tier|role|category|currency|mode|sex|association)"
)
_OPEN_ENDED_NAME = re.compile(
    r"(.+_)?(id|ids|uuid|name|title|login|url|comments?|notes?|description|version|by)"
)
_LABEL = re.compile(r"[^\W\d][^\n/@:]{0,49}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_TIMESTAMP = re.compile(
    r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[-+]\d\d(:?\d\d)?)?)?", re.ASCII
)
_DECIMAL = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?", re.ASCII)
_MOST_ENUM_VALUES = 12


def infer_scalar(name: str, values: Sequence[Any], *, any_enum: bool) -> fields.Field:
    """A field with no name yet. Without `any_enum`, only one named like a status or type can be an enum."""
    types = set(map(type, values))
    if types == {bool}:
        return fields.Boolean()
    if types == {int}:
        return fields.Integer()
    if types <= {int, float}:
        return fields.Number()
    texts = {value for value in values if type(value) is str}
    if bool not in types and _are_decimals(name, texts):
        return fields.Decimal()
    if types != {str} or name.endswith("version"):
        return fields.String()
    if _all_are(texts, _DATE, parse_date):
        return fields.Date()
    if _all_are(texts, _TIMESTAMP, parse_timestamp):
        return fields.Timestamp()
    if _is_enum(name, texts, len(values), any_enum=any_enum):
        return fields.Enum(values=sorted(texts))
    return fields.String()


def _all_are(texts: Collection[str], spelling: re.Pattern[str], parse: Callable[[Any], Any]) -> bool:
    return all(spelling.fullmatch(text) and parse_or_none(parse, text) is not None for text in texts)


def _are_decimals(name: str, texts: Collection[str]) -> bool:
    """Digits with no point are more often an id than an amount, so they stay text."""
    return (
        not ID_NAME.fullmatch(name)
        and _all_are(texts, _DECIMAL, parse_decimal)
        and any("." in text for text in texts)
    )


def _is_enum(name: str, texts: Collection[str], count: int, *, any_enum: bool) -> bool:
    """A few short labels, each seen often enough that the rows have probably shown them all."""
    if not 2 <= len(texts) <= _MOST_ENUM_VALUES or not all(map(_LABEL.fullmatch, texts)):
        return False
    if CATEGORY_NAME.fullmatch(name):
        return count > len(texts) * 1.4
    has_ids = any(re.search(r"\d{3}|\d[a-zA-Z]+\d", text) for text in texts)
    return any_enum and count >= len(texts) * 10 and not has_ids and not _OPEN_ENDED_NAME.fullmatch(name)
