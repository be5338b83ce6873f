"""Part of a list of raw rows, and how to go on from it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self


@dataclass(slots=True)
class Page:
    """What a source, or a handler that does its own paging, returns for a list."""

    rows: Sequence[Any]
    more: bool = False
    """Whether rows follow these."""
    total: int | None = None
    """The rows on all pages together, if that is known."""
    total_is: Literal["exactly", "at least", "about"] = "exactly"
    position_after: Callable[[int], Any] | None = None
    """Given how many of these rows were used, a short JSON value that comes back as `call.position`.

    Without it, the position is the number of rows so far, which is `call.offset`.
    """
    rows_in_scope: bool = False
    """The rows are already the caller's own. Otherwise they are checked, and the total is dropped."""
    embeds_in_scope: bool = False
    """The same for the objects embedded in them."""

    @classmethod
    def of(cls, result: Any) -> Self:
        """A page for any result: all of a list, one row, or nothing."""
        if isinstance(result, cls):
            return result
        if isinstance(result, InScope):
            return replace(cls.of(result.row), rows_in_scope=True, embeds_in_scope=True)
        rows = as_rows(result)
        if rows is None:
            rows = () if result is None else (result,)
        return cls(rows, total=len(rows))

    def continues_after(self, used: int) -> bool:
        return self.more or used < len(self.rows)

    def keeping(self, wanted: Callable[[Any], bool], offset: int) -> Self:
        """This page without the unwanted rows. Its positions still count them, so that paging has no gap."""
        kept = [index for index, row in enumerate(self.rows) if wanted(row)]
        ends = [*kept, len(self.rows)]
        position_after = self.position_after or (lambda used: offset + used)
        return replace(
            self,
            rows=[self.rows[index] for index in kept],
            total=None,
            position_after=lambda used: position_after(ends[used]),
        )


@dataclass(frozen=True, slots=True)
class InScope:
    """One row, or `None`, from a source that has already applied the scope to it and to its embeds."""

    row: Any


class CutList(list[Any]):
    """The first objects of an embedded list that has `total` in all, or more if it `is_capped`.

    Expressions know its length, if it is exact. All else that they compute over it is null, not wrong.
    """

    def __init__(self, rows: Iterable[Any], total: int, *, is_capped: bool = False) -> None:
        super().__init__(rows)
        self.total, self.is_capped = total, is_capped


def as_rows(result: Any) -> Sequence[Any] | None:
    """The rows of a result that is a list of them; `None` for any other result."""
    if type(result) is list:
        return result
    if type(result) is dict or not isinstance(result, Iterable):
        return None
    # Much else can be iterated, such as a pydantic object or an IP network. An ORM's query has `all`.
    if not (hasattr(result, "__len__") or isinstance(result, Iterator) or hasattr(result, "all")):
        return None
    is_mapping = hasattr(result, "keys") and hasattr(result, "__getitem__")
    if isinstance(result, str | bytes) or is_mapping or hasattr(result, "_fields"):
        return None  # Text, mappings and named tuples have a length too, but each is one value.
    return list(result)
