"""The table of functions that expressions may call."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import reduce
from typing import Any, Literal

from mva_runtime.expressions import locales
from mva_runtime.expressions.operators import EXACT
from mva_runtime.expressions.types import Type
from mva_runtime.page import CutList
from mva_runtime.values import parse_timestamp


@dataclass(frozen=True)
class Function:
    usage: str
    """How it is called, for errors, completion and the reference."""
    summary: str
    compute: Callable[..., Any]
    returns: Type | Literal["item"]
    takes: tuple[tuple[Type, ...], ...] = ()
    """The types that each argument may have. A caller's attribute becomes the first of them."""
    optional: int = 0
    over: tuple[Type, ...] | None = None
    """Set for a function of a whole list: what the items may be, or nothing for any."""
    uses_locale: bool = False
    uses_clock: bool = False
    last_choices: tuple[str, ...] = ()
    """What the optional last argument may be."""

    @property
    def name(self) -> str:
        return self.usage.partition("(")[0]


def _present(items: list[Any]) -> list[Any]:
    return [item for item in items if item is not None]


def _length(value: Any) -> int:
    if not isinstance(value, CutList):
        return len(value)
    if value.is_capped:
        raise ValueError("not known")
    return value.total


def _sum(items: list[Any]) -> Decimal:
    return reduce(EXACT.add, _present(items), Decimal(0))


def _round(number: Decimal, digits: Decimal = Decimal(0)) -> Decimal:
    return EXACT.quantize(number, EXACT.scaleb(1, -int(digits)))


def _today() -> date:
    return datetime.now(UTC).date()


_TEXT: tuple[Type, ...] = ("text",)
_NUMBER: tuple[Type, ...] = ("number",)
_DATE: tuple[Type, ...] = ("date",)
_LIST: tuple[Type, ...] = ("list",)
_ORDERED: tuple[Type, ...] = ("number", "date", "timestamp", "text")
_MOMENT: tuple[Type, ...] = ("timestamp", "date", "number", "text")

# fmt: off
FUNCTIONS = {function.name: function for function in [
    Function("len(value)", "The length of a text, list or map.", _length, "number",
             (("text", "list", "map"),)),
    Function("lower(text)", "In lower case.", str.lower, "text", (_TEXT,)),
    Function("upper(text)", "In upper case.", str.upper, "text", (_TEXT,)),
    Function("startswith(text, start)", "Whether it starts so.", str.startswith, "boolean", (_TEXT, _TEXT)),
    Function("endswith(text, end)", "Whether it ends so.", str.endswith, "boolean", (_TEXT, _TEXT)),
    Function("abs(number)", "Without its sign.", EXACT.abs, "number", (_NUMBER,)),
    Function("round(number, digits?)", "Rounded, halves away from zero.", _round, "number",
             (_NUMBER, _NUMBER), optional=1),
    Function("today()", "Today's date in UTC.", _today, "date", uses_clock=True),
    Function("now()", "The time now.", lambda: datetime.now(UTC).replace(microsecond=0), "timestamp",
             uses_clock=True),
    Function("date(value)", "The date of a time, a Unix time or ISO text.",
             lambda value: parse_timestamp(value).date(), "date", (_MOMENT,)),
    Function("time(value)", "The time of a date, a Unix time or ISO text.", parse_timestamp, "timestamp",
             (_MOMENT,)),
    Function("days_between(start, end)", "Days from one date to another.",
             lambda start, end: (end - start).days, "number", (_DATE, _DATE)),
    Function("days_since(date)", "Days from a date to today.", lambda day: (_today() - day).days, "number",
             (_DATE,), uses_clock=True),
    Function("days_until(date)", "Days from today to a date.", lambda day: (day - _today()).days, "number",
             (_DATE,), uses_clock=True),
    Function("add_days(date, days)", "A later or earlier date.",
             lambda day, days: day + timedelta(int(days)), "date", (_DATE, _NUMBER)),
    Function("count(list, condition?)", "How many items are not null.",
             lambda items: _length(items) - items.count(None), "number", (_LIST,), over=()),
    Function("sum(list, condition?)", "The sum.", _sum, "number", (_LIST,), over=_NUMBER),
    Function("avg(list, condition?)", "The mean.",
             lambda items: EXACT.divide(_sum(items), len(_present(items))), "number", (_LIST,), over=_NUMBER),
    Function("min(list, condition?)", "The least.", lambda items: min(_present(items)), "item", (_LIST,),
             over=_ORDERED),
    Function("max(list, condition?)", "The greatest.", lambda items: max(_present(items)), "item", (_LIST,),
             over=_ORDERED),
    Function("money(amount, currency)", "An amount in the caller's locale: $450.00.", locales.money, "text",
             (_NUMBER, _TEXT), uses_locale=True),
    Function("number(value, digits?)", "A number in the caller's locale: 1,234.5.", locales.number, "text",
             (_NUMBER, _NUMBER), optional=1, uses_locale=True),
    Function("percent(share)", "A share in the caller's locale: 0.25 gives 25%.", locales.percent, "text",
             (_NUMBER,), uses_locale=True),
    Function("format_date(date, style?)", "A date in the caller's locale.", locales.format_date, "text",
             (_DATE, _TEXT), optional=1, uses_locale=True, last_choices=locales.DATE_STYLES),
    Function("format_time(time, style?)", "A date and time in the caller's locale.", locales.format_time,
             "text", (("timestamp",), _TEXT), optional=1, uses_locale=True, last_choices=locales.DATE_STYLES),
]}
# fmt: on
