"""From sets of rows to read-only tools over them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from mva_runtime.definitions.tools import Query
from mva_runtime.drafting.draft import Draft
from mva_runtime.drafting.entities import Entity, draft_entity
from mva_runtime.drafting.filters import propose_filters
from mva_runtime.drafting.inference import infer_fields
from mva_runtime.drafting.inheriting import Drafted, with_tenants
from mva_runtime.drafting.names import EntityName
from mva_runtime.files import FileError, RowSet
from mva_runtime.files.errors import quoted
from mva_runtime.sources import sample


def draft_samples(entries: Iterable[RowSet]) -> Draft:
    """For each set of rows a model, a presenter, `list_x` and, where a field is unique, `get_x`."""
    entries = list(entries)
    drafted = [(entry, _entity(entry, name)) for entry, name in zip(entries, _names(entries), strict=True)]
    _hand_down_tenants(drafted)
    return Draft(
        models=[entity.model for _, entity in drafted],
        presenters=[entity.presenter for _, entity in drafted],
        tools=[tool for entry, entity in drafted for tool in _tools(entry, entity)],
        samples={entity.name.plural: entry.rows for entry, entity in drafted},
        notes=[
            f"{entity.name.title}: {note}" if len(drafted) > 1 else note
            for entry, entity in drafted
            for note in (*entry.notes, *entity.notes)
        ],
    )


def _hand_down_tenants(drafted: list[Drafted]) -> None:
    heirs = [item for item in drafted if item[1].model.scope]
    while heirs:
        parents, heirs = heirs, []
        for index, (entry, entity) in enumerate(drafted):
            if not entity.model.scope and (owned := with_tenants((entry, entity), parents)):
                drafted[index] = owned, _entity(owned, entity.name)
                heirs.append(drafted[index])


def _names(entries: Iterable[RowSet]) -> Iterator[EntityName]:
    """`user` and `Users` would otherwise give the same tools."""
    taken: set[str] = set()
    for entry in entries:
        first = name = EntityName.of(entry.name)
        number = 1
        while taken & {name.title, name.plural}:
            number += 1
            name = EntityName(f"{first.singular}_{number}", f"{first.plural}_{number}")
        taken |= {name.title, name.plural}
        yield name


def _entity(entry: RowSet, name: EntityName) -> Entity:
    fields = infer_fields(entry.rows)
    if not fields:
        raise FileError(f"The rows of {quoted(entry.name)} have no fields.")
    entity = draft_entity(name, fields, entry.rows)
    notes = list(entity.notes)
    if not entity.model.key:
        notes.append(f"No visible field identifies each row, so there is no get_{name.singular} tool.")
    if left_out := {key for row in entry.rows for key in row} - {field.raw_path[0] for field in fields}:
        notes.append(f"Left out {len(left_out):,} keys that cannot serve as the names of fields.")
    return replace(entity, notes=tuple(notes))


def _tools(entry: RowSet, entity: Entity) -> Iterator[Query]:
    name = entity.name
    filters, sort = propose_filters(entity, entry.rows)
    yield Query(
        f"list_{name.plural}",
        f"List {name.plural.replace('_', ' ')}",
        returns=entity.presenter.name,
        source=sample.List(name.plural),
        filters=filters,
        sort=sort,
    )
    for key in entity.model.key_names:
        yield Query(
            f"get_{name.singular}",
            f"Get one {name.singular.replace('_', ' ')} by its {key}",
            params=[replace(entity.model.by_name[key], path="")],
            returns=entity.presenter.name,
            source=sample.Get(name.plural),
        )
