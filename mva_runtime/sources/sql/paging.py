"""An order over all rows, and the stretches of it that follow a position.

The rows after (a, b) are those with `a = ? AND b > ?`, then those with `a > ?`, then those where `a` is
null. Asking for each stretch in turn lets every database seek in an index, which one long OR does not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from mva_runtime.calling.selection import Order
from mva_runtime.sources.sql.building import Builder
from mva_runtime.sources.sql.conditions import sort_value
from mva_runtime.sources.sql.dialects.base import Sql
from mva_runtime.sources.sql.operands import Operand
from mva_runtime.sources.sql.positions import Bookmark
from mva_runtime.sources.sql.selections import Selection
from mva_runtime.sources.sql.sessions import Memo, bound, nth

_UNORDERED = ("json", "array", "other", "bytes")


class Stretch(NamedTuple):
    """Rows that equal the position in the first `depth` terms, and have `rest` in the next one."""

    depth: int
    rest: Literal["anything", "a value", "a later value", "null"]
    starts_with_null: bool = False


@dataclass(frozen=True)
class Term:
    value: Sql
    operand: Operand | None
    """Set if a position can hold this term's value."""
    nullable: bool
    column: str = ""
    """Set if the value is a column as it is stored."""


@dataclass(frozen=True, eq=False)
class Span:
    """A stretch in SQL."""

    conditions: Sequence[Sql] = ()
    order: Sequence[tuple[Sql, bool]] = ()
    """Each value that it is sorted by, with whether that descends."""
    columns: Sequence[str] = ()
    """Those of an index that would hold its rows in order."""

    def order_by(self, stand_ins: Sequence[Sql] = ()) -> list[Sql]:
        """`stand_ins` are for a query further out, which knows the values by other names."""
        values = stand_ins or [value for value, _ in self.order]
        return [
            value.desc() if descends else value
            for value, (_, descends) in zip(values, self.order, strict=True)
        ]


class Ordering:
    """Nulls come last in the first term. Later terms only break ties, so there they fall as they will."""

    def __init__(
        self, builder: Builder, selection: Selection, order: Order | None, *, is_small: bool
    ) -> None:
        relation, source = selection.relation, selection.source
        self._descending = bool(order and order.descending)
        self._later_nulls_come_last = relation.dialect.nulls_are_low == self._descending
        self._terms: list[Term] = []
        self._spans: Memo[Span] = Memo()
        rules = (rule for rule in builder.rules(relation.model) if not rule.links)
        settled = {relation.operand(rule.node.field.name).column.name for rule in rules}
        identity = relation.identity()
        if order:
            operand = relation.operand(order.node.field.name)
            value, column = sort_value(source, operand, is_small=is_small), operand.column
            if value is None:
                settled.add(column.name)
                self._terms.append(Term(source.c[column.name], operand, column.nullable, column.name))
            else:
                self._terms.append(Term(value, None, nullable=True))
        # With no key, only all that is shown tells rows apart. Rows that are alike in all of it may swap.
        for name in identity or dict.fromkeys(operand.column.name for operand in relation.operands.values()):
            column, field = relation.table.columns[name], relation.field_for(name)
            if name in settled:
                continue
            if identity:
                tiebreak = relation.operand(field) if field else None
                self._terms.append(Term(source.c[name], tiebreak, column.nullable, name))
            else:
                is_plain = column.family not in (*_UNORDERED, "text", "untyped")
                value = source.c[name] if is_plain else relation.dialect.exact(source.c[name])
                self._terms.append(Term(value, None, column.nullable))
        operands = [term.operand for term in self._terms if term.operand and term.operand.is_seekable]
        self._operands = operands if identity and len(operands) == len(self._terms) else []
        raw_names = {
            operand.column.name: relation.raw_name(relation.field_for(operand.column.name) or "")
            for operand in self._operands
        }
        self.bookmark = Bookmark(list(raw_names.values()), [raw_names[n] for n in identity if n in raw_names])

    def resume(self, position: Any) -> tuple[Sequence[Stretch], Sequence[Any], int]:
        """The stretches that follow a position, the values that they compare with, and the rows to skip."""
        if isinstance(position, list) and len(position) == len(self._operands) + 1:
            values = [
                operand.resumed(value) for operand, value in zip(self._operands, position[1:], strict=True)
            ]
            return list(self._after(values)), values, 0
        offset = position[0] if isinstance(position, list) else position or 0
        if offset or not self._terms or not self._terms[0].nullable:
            return [Stretch(0, "anything")], (), offset
        return [Stretch(0, "a value"), Stretch(0, "null")], (), 0

    def _after(self, values: Sequence[Any]) -> Iterator[Stretch]:
        starts_with_null = values[0] is None
        for depth in reversed(range(int(starts_with_null), len(values))):
            yield Stretch(depth, "a later value", starts_with_null)
            if self._terms[depth].nullable and (depth == 0 or self._later_nulls_come_last):
                yield Stretch(depth, "null", starts_with_null)

    def span(self, stretch: Stretch) -> Span:
        return self._spans.get(stretch, self._span, stretch)

    def _span(self, stretch: Stretch) -> Span:
        if not self._terms:
            return Span()
        conditions: list[Sql] = [
            term.value.is_(None)
            if index == 0 and stretch.starts_with_null
            else term.value == bound(nth(index))
            for index, term in enumerate(self._terms[: stretch.depth])
        ]
        term, unsettled = self._terms[stretch.depth], self._terms[stretch.depth :]
        columns = [term.column for term in takewhile(lambda term: term.column, self._terms)]
        order: list[tuple[Sql, bool]] = []
        match stretch.rest:
            case "a later value":
                last = bound(nth(stretch.depth))
                conditions.append(term.value < last if self._descending else term.value > last)
            case "a value":
                conditions.append(term.value.is_not(None))
            case "null":
                conditions.append(term.value.is_(None))
                unsettled = unsettled[1:]
            case "anything" if term.nullable:
                order.append((term.value.is_(None), False))
                columns = []
        return Span(conditions, order + [(term.value, self._descending) for term in unsettled], columns)
