"""The indexes that a large table lacks, and without which a page may have to read all of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True)
class MissingIndex:
    purpose: str
    """It completes "an index to"."""
    statement: str


def missing_indexes(survey: Survey, catalog: Catalog, served: Served) -> list[MissingIndex]:
    name = survey.find(served.table)
    if name is None:
        return []
    table, model = survey.table(name), served.model
    embeds = (
        (f"embed its rows as {branch.raw_name}", list(branch.link.on.values()))
        for signature in catalog.blueprint.signatures.values()
        if signature.plan
        for branch in _below(shown_branches(signature))
        if branch.link and (branch.link.table, branch.model.name) == (served.table, model.name)
    )
    return _missing(survey, table, model, [*_for_scope(model), *embeds])


def missing_for_scope(survey: Survey, table: Table, model: Model) -> list[MissingIndex]:
    return _missing(survey, table, model, list(_for_scope(model)))


def _for_scope(model: Model) -> Iterator[tuple[str, list[str]]]:
    """Each table on the way has a scope of its own, so only the first step is this one's concern."""
    links = {link.name: list(link.on) for link in model.links}
    for path in model.scope:
        yield "find a caller's rows", [path] if path in model.by_name else links.get(split_path(path)[0], [])


def _below(branch: Branch) -> Iterator[Branch]:
    for child in branch.children:
        yield child
        yield from _below(child)


def _missing(
    survey: Survey, table: Table, model: Model, needs: Sequence[tuple[str, Sequence[str]]]
) -> list[MissingIndex]:
    found: dict[str, MissingIndex] = {}
    for purpose, fields in needs:
        given = [column.name for name in fields if (column := table.find(column_of(model, name)))]
        if given and not (
            table.is_view or table.is_unique(given) or table.is_indexed(given, table.primary_key)
        ):
            statement = _creating(survey, table, list(dict.fromkeys([*given, *table.primary_key])))
            found.setdefault(statement, MissingIndex(purpose, statement))
    return list(found.values()) if found and survey.count(table, SMALL_TABLE + 1) > SMALL_TABLE else []


def _creating(survey: Survey, table: Table, columns: Sequence[str]) -> str:
    name, schema = table.clause.name, table.clause.schema
    target = sa.Table(name, sa.MetaData(), *(sa.Column(column) for column in columns), schema=schema)
    index = sa.Index("_".join([name, *columns])[:_LONGEST_NAME], *target.c, postgresql_concurrently=True)
    return f"{CreateIndex(index).compile(dialect=survey.session.connection.dialect)};"
