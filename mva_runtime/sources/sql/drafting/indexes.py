"""The indexes that a large table lacks, and without which a page may have to read all of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.schema import CreateIndex

from mva_runtime.catalog import Catalog
from mva_runtime.definitions.model import Model
from mva_runtime.paths import split_path
from mva_runtime.sources.sql.branches import Branch, column_of, shown_branches
from mva_runtime.sources.sql.drafting.served import Served
from mva_runtime.sources.sql.drafting.surveys import Survey
from mva_runtime.sources.sql.relations import SMALL_TABLE
from mva_runtime.sources.sql.tables import Table

_LONGEST_NAME = 63


class Need(NamedTuple):
    purpose: str
    """It completes "an index to"."""
    fields: Sequence[str]


@dataclass(frozen=True)
class MissingIndex:
    purpose: str
    statement: str


def missing_indexes(survey: Survey, catalog: Catalog, tables: Sequence[Served]) -> list[list[MissingIndex]]:
    """For each of a connection's served tables."""
    embeds: dict[tuple[str, str], list[Need]] = defaultdict(list)
    for tool in (tool for served in tables for tool in served.tools):
        for branch in _below(shown_branches(catalog.blueprint.signatures[tool.name])):
            assert branch.link
            need = Need(f"embed its rows as {branch.raw_name}", list(branch.link.on.values()))
            embeds[branch.link.table, branch.model.name].append(need)
    return [
        missing_from(survey, survey.table(name), served.model, embeds[served.table, served.model.name])
        if (name := survey.find(served.table))
        else []
        for served in tables
    ]


def missing_from(
    survey: Survey, table: Table, model: Model, needs: Sequence[Need] = ()
) -> list[MissingIndex]:
    """Those for the model's scope, and for any other `needs`."""
    found: dict[str, MissingIndex] = {}
    for purpose, fields in (*_for_scope(model), *needs):
        given = [column.name for name in fields if (column := table.find(column_of(model, name)))]
        if given and not table.is_unique(given) and not table.is_indexed(given, table.primary_key):
            statement = _creating(survey, table, list(dict.fromkeys([*given, *table.primary_key])))
            found.setdefault(statement, MissingIndex(purpose, statement))
    matters = found and not table.is_view and survey.count(table, SMALL_TABLE + 1) > SMALL_TABLE
    return list(found.values()) if matters else []


def _for_scope(model: Model) -> Iterator[Need]:
    """Each table on the way has a scope of its own, so only the first step is this one's concern."""
    links = {link.name: list(link.on) for link in model.links}
    for path in model.scope:
        fields = [path] if path in model.by_name else links.get(split_path(path)[0], [])
        yield Need("find a caller's rows", fields)


def _below(branch: Branch) -> Iterator[Branch]:
    for child in branch.children:
        yield child
        yield from _below(child)


def _creating(survey: Survey, table: Table, columns: Sequence[str]) -> str:
    name, schema = table.clause.name, table.clause.schema
    target = sa.Table(name, sa.MetaData(), *(sa.Column(column) for column in columns), schema=schema)
    index = sa.Index("_".join([name, *columns])[:_LONGEST_NAME], *target.c, postgresql_concurrently=True)
    return f"{CreateIndex(index).compile(dialect=survey.session.connection.dialect)};"
