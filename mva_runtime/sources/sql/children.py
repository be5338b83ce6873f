"""The statements that load a link's rows for many parents at once."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from mva_runtime.calling.call import Call
from mva_runtime.sources.sql.dialects.base import ONE, Query, Sql
from mva_runtime.sources.sql.sessions import Compiled, Given, Memo, Session, Tuples, bound, count_to, nth

if TYPE_CHECKING:
    from mva_runtime.sources.sql.selections import Selection

Key = tuple[Any, ...]
Found = tuple[Sequence[Any], Sequence[Any], int]
"""A row's values, those of its link, and how many rows its parent has."""

_MOST_PARENTS = 256
_MOST_CROWDED_PARENTS = 32
_ROWS_WORTH_A_SUBQUERY = 100


class Children:
    """Reads all of the parents' rows, to number and count them."""

    def __init__(self, selection: "Selection", link: Sequence[str], most: int) -> None:
        """`link` names the columns that hold a parent's key, and `most` is for each parent."""
        self._selection, self._most = selection, most
        self._link = [selection.source.c[name] for name in link]
        self._link_places = slice(len(selection.columns), len(selection.columns) + len(link))
        self._order = [selection.source.c[name] for name in selection.relation.identity()]
        self._statements: Memo[Compiled] = Memo()

    def fetch(self, session: Session, call: Call, parents: Sequence[Key]) -> Iterator[Found]:
        for some in _chunks(parents, _MOST_PARENTS):
            yield from self._fetch(session, call, some)

    def _fetch(self, session: Session, call: Call, parents: Sequence[Key]) -> list[Found]:
        rows = self._run(session, call, self._numbered, parents)
        return [(row, row[self._link_places], row[-1]) for row in rows]

    def _run(
        self,
        session: Session,
        call: Call,
        build: Callable[[int], Query],
        parents: Sequence[Key],
        limit: int = 0,
    ) -> Tuples:
        """Keys of nulls fill the parents up to a power of two, so that a few statements serve any number."""
        size = 1 << (len(parents) - 1).bit_length()
        values = [value for key in parents for value in key] + [None] * (size - len(parents)) * len(
            self._link
        )
        statement = self._statements.get((build, size), lambda: session.compile(build(size)))
        return session.rows(statement, Given(call, values, limit))

    def _numbered(self, size: int) -> Query:
        """Each row ends with its parent's total."""
        total = sa.func.count().over(partition_by=self._link).label("total")
        number = sa.func.row_number().over(partition_by=self._link, order_by=self._order or None)
        rows = self._with_link(self._belongs_to_any(size)).add_columns(total, number.label("place"))
        *columns, place = rows.subquery().c
        return sa.select(*columns).where(place <= self._most).order_by(place)

    def _with_link(self, condition: Sql) -> Query:
        labelled = (column.label(f"k{index}") for index, column in enumerate(self._link))
        return self._selection.select(condition).add_columns(*labelled)

    def _belongs_to(self, parent: int) -> Sql:
        first = parent * len(self._link)
        return sa.and_(*(column == bound(nth(index)) for index, column in enumerate(self._link, first)))

    def _belongs_to_any(self, size: int) -> Sql:
        if len(self._link) == 1:
            return self._link[0].in_([bound(nth(parent)) for parent in range(size)])
        return sa.or_(*map(self._belongs_to, range(size)))


class IndexedChildren(Children):
    """For a large table with an index on the link. Where parents have many rows, it reads only the first."""

    def __init__(self, selection: "Selection", link: Sequence[str], most: int, cap: int | None) -> None:
        """Counting stops one past `cap`."""
        super().__init__(selection, link, most)
        self._cap = cap

    def _fetch(self, session: Session, call: Call, parents: Sequence[Key]) -> list[Found]:
        crowd = (self._most + _ROWS_WORTH_A_SUBQUERY) * (len(parents) + 1)
        with session.dialect.trusting_indexes():
            if self._run(session, call, self._size, parents, crowd)[0][0] < crowd:
                return super()._fetch(session, call, parents)
            chunks = _chunks(parents, _MOST_CROWDED_PARENTS)
            return [found for some in chunks for found in self._fetch_first(session, call, some)]

    def _fetch_first(self, session: Session, call: Call, parents: Sequence[Key]) -> list[Found]:
        [totals] = self._run(session, call, self._totals, parents)
        rows = self._run(session, call, self._first, parents)
        return [(row, row[self._link_places], totals[row[-1]]) for row in rows]

    def _size(self, size: int) -> Query:
        rows = sa.select(ONE.label("one")).where(self._belongs_to_any(size))
        return count_to(rows, bound(lambda given: given.limit))

    def _totals(self, size: int) -> Query:
        most = None if self._cap is None else self._cap + 1
        counts = (count_to(self._rows_of(parent, ONE.label("one")), most) for parent in range(size))
        return sa.select(*(count.scalar_subquery() for count in counts))

    def _first(self, size: int) -> Query:
        """Each row ends with its parent's place."""
        keys = self._selection.keys
        each = (
            self._rows_of(parent, *keys).order_by(*self._order).limit(self._most) for parent in range(size)
        )
        wanted = self._selection.is_among(sa.union_all(*(sa.select(rows.subquery()) for rows in each)))
        place = sa.case(*((self._belongs_to(parent), parent) for parent in range(size)))
        return self._with_link(wanted).add_columns(place.label("parent")).order_by(*self._order)

    def _rows_of(self, parent: int, *columns: Sql) -> Query:
        return sa.select(*columns).where(self._belongs_to(parent), *self._selection.scope)


def _chunks(parents: Sequence[Key], size: int) -> Iterator[Sequence[Key]]:
    return (parents[start : start + size] for start in range(0, len(parents), size))
