"""Rows that refer to a tenant's rows are that tenant's too. A sample has no links, so they get the column."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from mva_runtime.definitions.fields import Field
from mva_runtime.drafting.entities import Entity
from mva_runtime.files import RowSet
from mva_runtime.paths import ABSENT, dig

Drafted = tuple[RowSet, Entity]


def with_tenants(child: Drafted, parents: Iterable[Drafted]) -> RowSet | None:
    """The child's rows with their tenant, from the first of these scoped parents that they refer to."""
    entry, entity = child
    for parent_entry, parent in parents:
        fields = parent.model.by_name
        key = fields.get(next(iter(parent.model.key_names), "id"))
        if not (key and (reference := _reference(entity, parent, key))):
            continue
        [tenant] = (fields[name] for name in parent.model.scope)
        owners: dict[str | None, Any] = {None: None}
        for row in parent_entry.rows:
            owner, known_as = _text(row, tenant), _text(row, key)
            owners[known_as] = owner if owners.get(known_as, owner) == owner else None  # Two claim it.
        rows = [row | {"tenant_id": owners.get(_text(row, reference))} for row in entry.rows]
        note = f"Each row got a tenant_id from the {parent.name.title} that its {reference.name} names."
        return replace(entry, rows=rows, notes=(*entry.notes, note))
    return None


def _reference(child: Entity, parent: Entity, key: Field) -> Field | None:
    noun = parent.name.singular
    found = (child.model.by_name.get(name) for name in (f"{noun}_{key.name}", f"{noun}_id", noun))
    return next((field for field in found if field and field.kind in ("string", "integer", "enum")), None)


def _text(row: Any, field: Field) -> str | None:
    """One column may hold as text what another holds as numbers."""
    value = dig(row, field.raw_path)
    return None if value in (None, ABSENT) else str(value)
