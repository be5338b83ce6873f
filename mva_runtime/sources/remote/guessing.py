"""The paging that an upstream's names suggest. A person can always correct it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mva_runtime.naming import snake_case
from mva_runtime.paths import Path, join_path
from mva_runtime.sources.remote.paging import Paging
from mva_runtime.sources.remote.replies import Reply

_PAGE = re.compile(r"page|page_(number|num|no|index)|current_page")
_OFFSET = re.compile(r"(page_)?offset|skip|start_at")
_CURSOR = re.compile(
    r"(page_|start_|next_)?cursor|(page_)?after|(next_)?(page|next|continuation|pagination)_token|marker"
)
_SIZE = re.compile(r"limit|page_?(limit|size)|per_page|max_(results|items)")
_PERHAPS_SIZE = re.compile(r"size|top|take|first")
_NEXT_CURSOR = re.compile(
    r"(.+_)?(next_(page_)?(cursor|token|marker)|(end|after)_cursor|continuation_token|(next|cursors)_after)"
)
_PERHAPS_NEXT_CURSOR = re.compile(r"(?!(.+_)?(prev|previous|start|before|current)_)(.+_)?cursor|last_id")
_NEXT_LINK = re.compile(r"(.+_)?(?<!has_)next(_page|_records)?(_(url|uri|link|href))?")
_MORE = re.compile(r"(.+_)?(has_more|has_next|has_next_page|more)")
_TOTAL = re.compile(r"(.+_)?total(_(count|results|items|elements|records|entries|size))?")
_ABOUT_THE_REPLY = re.compile("total|meta|pag")
"""Other totals are sums of money."""
_DEEPEST = 3


def guess_paging(parameters: Iterable[str], reply: Any, *, has_link_header: bool = False) -> Paging | None:
    """`parameters` are those that the upstream is known to take, and `reply` is one that it gave."""
    taken = {snake_case(name): name for name in parameters}
    leaves = dict(_leaves(reply, ()))
    told = {_plain(path): join_path(path) for path in leaves}
    addresses = {
        _plain(path): join_path(path)
        for path, value in leaves.items()
        if isinstance(value, str) and value.startswith(("http", "/", "?"))
    }
    common: dict[str, Any] = {
        "size_parameter": _named(_SIZE, taken) or _named(_PERHAPS_SIZE, taken),
        "more": _named(_MORE, told),
        "total": _named(_TOTAL, told),
    }
    link = _named(_NEXT_LINK, addresses)
    next_cursor = (
        _named(_NEXT_CURSOR, told)
        or ("" if addresses else _named(_NEXT_LINK, told))
        or _named(_PERHAPS_NEXT_CURSOR, told)
    )
    if (cursor := _named(_CURSOR, taken)) and next_cursor:
        return Paging("cursor", cursor, next=next_cursor, **common)
    if "start" in taken and "next_page_start" in told:
        return Paging("cursor", taken["start"], next=told["next_page_start"], **common)
    if link or has_link_header:
        if common["size_parameter"] == "$top":
            del common["size_parameter"]  # In OData it caps the whole list, so the links would stop there.
        return Paging("link", next="" if has_link_header else link, **common)
    if "starting_after" in taken:
        return Paging("after", taken["starting_after"], next="id", **common)
    if offset := _named(_OFFSET, taken):
        return Paging("offset", offset, **common)
    if page := _named(_PAGE, taken):
        return Paging("page", page, **common)
    return None


def tells_of_more(reply: Reply, rows: int) -> bool:
    """Whether a reply with so many rows says that they are not all."""
    for path, value in _leaves(reply.payload, ()):
        name = _plain(path)
        leads_on = _MORE.fullmatch(name) or _NEXT_CURSOR.fullmatch(name) or _NEXT_LINK.fullmatch(name)
        is_total = _TOTAL.fullmatch(name) and _ABOUT_THE_REPLY.match(name)
        if (leads_on and value) or (is_total and type(value) is int and value > rows):
            return True
    return bool(reply.link)


def _plain(path: Path) -> str:
    return snake_case("_".join(path))


def _named(pattern: re.Pattern[str], names: Mapping[str, str]) -> str:
    return next((name for plain, name in names.items() if pattern.fullmatch(plain)), "")


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict):
        for key, item in value.items() if len(path) < _DEEPEST else ():
            yield from _leaves(item, (*path, key))
    elif path and all(path) and not isinstance(value, list):
        yield path, value
