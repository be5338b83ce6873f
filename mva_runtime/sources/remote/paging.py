"""How an upstream splits a list into pages."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY
from typing import Any, Literal
from urllib.parse import parse_qs

from pydantic import NonNegativeInt, PositiveInt

from mva_runtime.definitions.base import Definition, Text, definition
from mva_runtime.errors import DefinitionError, Problem
from mva_runtime.paths import ABSENT, dig, split_path
from mva_runtime.sources.remote.replies import Reply
from mva_runtime.values import SAFE_INTEGER, parse_boolean, parse_integer, parse_or_none

Mark = str | int | None
"""What asks the upstream for one page: a number, an offset, a cursor or a link. The first has none."""


@definition
class Paging(Definition):
    """`next`, `more` and `total` are paths in the reply."""

    style: Literal["page", "offset", "cursor", "after", "link"]
    """`after` sends a field of the last row. `link` follows the Link header, or the address at `next`."""
    parameter: Text = ""
    """The upstream's parameter for the page number, the offset or the cursor."""
    _: KW_ONLY
    next: Text = ""
    """Where the next cursor or address is; for `after`, the field of a row."""
    size_parameter: Text = ""
    """The upstream's parameter for the size of a page."""
    size: PositiveInt = 100
    """How many rows to ask for. The upstream may give fewer."""
    first: NonNegativeInt | None = 1
    """The number of the first page. With none it is asked for without a number, and then page 1 is tried."""
    more: Text = ""
    """Where a flag says whether more pages follow."""
    total: Text = ""
    """Where the reply counts the rows on all pages."""
    in_body: bool = False
    """Whether the parameters go in the body of an HTTP request, and not in its query."""

    def _problems(self) -> Iterator[Problem]:
        if self.style != "link" and not self.parameter:
            yield Problem(("parameter",), "Name the parameter that asks the upstream for a page.")
        if self.style in ("cursor", "after") and not self.next:
            yield Problem(("next",), "Say where the value for the next page is.")
        for option in ("next", "more", "total"):
            yield from path_problems(getattr(self, option), option)

    def parameters(self, mark: Mark) -> dict[str, Any]:
        """The size never follows the agent's limit, or page numbers would shift between calls."""
        if mark is None:
            mark = {"page": self.first, "offset": 0}.get(self.style)
        asked: dict[str, Any] = {} if mark is None or self.style == "link" else {self.parameter: mark}
        return asked | ({self.size_parameter: self.size} if self.size_parameter else {})

    def total_in(self, reply: Reply) -> int | None:
        total: int | None = parse_or_none(parse_integer, _optional(reply.payload, self.total))
        return total

    def following(self, mark: Mark, reply: Reply, rows: Sequence[Any]) -> Mark:
        """The next page's mark. A short page is no sign of the end: upstreams cap the size silently."""
        if parse_or_none(parse_boolean, _optional(reply.payload, self.more)) is False:
            return None
        if self.style in ("page", "offset"):
            return self._counted(mark, len(rows), self.total_in(reply))
        if self.style == "after":
            found = _optional(rows[-1], self.next) if rows else None
        else:
            found = _optional(reply.payload, self.next) if self.next else reply.link
        if type(found) is int:
            return (found if abs(found) <= SAFE_INTEGER else str(found)) or None
        if not (found and isinstance(found, str)):
            return None
        # Some upstreams give the next page's whole address, with the cursor in it.
        query = parse_qs(found.partition("?")[2]) if self.style == "cursor" else {}
        return query.get(self.parameter, [found])[0]

    def _counted(self, mark: Mark, count: int, total: int | None) -> Mark:
        reached = count + (int(mark or 0) if self.style == "offset" else 0)
        if not count or reached == total:
            return None
        return reached if self.style == "offset" else int((self.first or 0) if mark is None else mark) + 1


def path_problems(path: str, option: str) -> Iterator[Problem]:
    try:
        if path:
            split_path(path)
    except DefinitionError as error:
        yield from (problem.under(option) for problem in error.problems)


def _optional(value: Any, path: str) -> Any:
    found = dig(value, split_path(path)) if path else None
    return None if found is ABSENT else found
