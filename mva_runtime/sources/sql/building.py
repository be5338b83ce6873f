"""What the statements of one tool are built with, for callers who are under the same scopes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from mva_runtime.calling.signature import Signature
from mva_runtime.definitions.model import Link, Model
from mva_runtime.scope import ScopeRule
from mva_runtime.sources.sql.conditions import matches
from mva_runtime.sources.sql.dialects.base import ONE, Sql
from mva_runtime.sources.sql.relations import Relation, Schema
from mva_runtime.sources.sql.sessions import Given, Session

_TEXTUAL = ("text", "enum", "uuid")


class Step(NamedTuple):
    link: Link
    child: Relation
    parent: Relation

    @property
    def is_a_lookup(self) -> bool:
        """Whether an index finds a child's one parent. The texts 1 and 01 are two keys, but one number."""
        on = self.link.on
        is_alike = all(
            self.child.operand(name).storage == self.parent.operand(on[name]).storage for name in on
        )
        return is_alike and self.parent.table.is_unique(self.parent.columns(on.values()))


@dataclass(frozen=True)
class Builder:
    schema: Schema
    signature: Signature
    role: str | None

    def relation(self, session: Session, table: str, model: Model | str) -> Relation:
        return self.schema.relation(session, table, self.signature.names.model(model))

    def rules(self, model: Model) -> Sequence[ScopeRule]:
        return () if self.role in model.unscoped_roles else self.signature.scopes[model.name].rules

    def in_scope(
        self, session: Session, relation: Relation, source: sa.FromClause, *, row_by_row: bool = False
    ) -> list[Sql]:
        """`row_by_row` keeps a planner from starting at a link's far end, with all that the caller owns."""
        return [
            _holds(relation, source, rule, self.way(session, relation, rule), row_by_row)
            for rule in self.rules(relation.model)
        ]

    def way(self, session: Session, relation: Relation, rule: ScopeRule) -> list[Step]:
        """Along the rule's links."""
        steps = []
        for link in rule.links:
            steps.append(Step(link, relation, self.relation(session, link.table, link.model)))
            relation = steps[-1].parent
        return steps


def _holds(
    relation: Relation, source: sa.FromClause, rule: ScopeRule, way: Sequence[Step], row_by_row: bool
) -> Sql:
    if not way:
        return is_the_callers(relation, source, rule)
    (link, _, parent), *rest = way
    alias = parent.table.clause.alias()
    conditions = [
        *joined(link, relation, source, parent, alias),
        _holds(parent, alias, rule, rest, row_by_row),
    ]
    owner = sa.select(ONE).select_from(alias).where(*conditions).correlate_except(alias)
    return owner.limit(ONE).scalar_subquery().is_not(None) if row_by_row else owner.exists()


def is_the_callers(relation: Relation, source: sa.FromClause, rule: ScopeRule) -> Sql:
    """For the table at the end of the rule's links."""
    return matches(source, relation.operand(rule.node.field.name), "is", partial(_attribute, rule))


def joined(
    link: Link, own: Relation, source: sa.FromClause, other: Relation, alias: sa.FromClause
) -> list[Sql]:
    conditions: list[Sql] = []
    for our_field, their_field in link.on.items():
        ours, theirs = own.operand(our_field), other.operand(their_field)
        left, right = source.c[ours.column.name], alias.c[theirs.column.name]
        is_alike = ours.storage == theirs.storage or not (
            ours.storage in _TEXTUAL or theirs.storage in _TEXTUAL
        )
        if is_alike or not own.dialect.is_typed:
            conditions.append(right == left)
        else:
            conditions.append(own.dialect.exact(right) == own.dialect.exact(left))
    return conditions


def _attribute(rule: ScopeRule, given: Given) -> Any:
    return rule.value_for(given.call.caller)
