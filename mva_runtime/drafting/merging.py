"""Add a draft to a catalog, changing nothing that is already there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mva_runtime.catalog import SECTIONS, Catalog
from mva_runtime.definitions.base import Definition
from mva_runtime.definitions.model import Model
from mva_runtime.definitions.names import OPTIONS_THAT_REFER, Names
from mva_runtime.definitions.presenter import Presenter
from mva_runtime.definitions.tools import Tool
from mva_runtime.drafting.draft import Draft
from mva_runtime.naming import wire_name

_SECTION_REFERRED_TO = {**OPTIONS_THAT_REFER, "sample": "samples"}

Renames = dict[tuple[str, str], str]
"""The new name for a section's old one."""


def merge(
    catalog: Catalog, draft: Draft, samples: Mapping[str, Sequence[Mapping[str, Any]]] | None = None
) -> tuple[Catalog, Draft]:
    """The catalog with the draft in it, and the draft as it went in.

    What the catalog already has in equal form is shared. Anything else whose name is taken gets a
    number, as in `list_orders_2`, and a note. `samples` are the rows that the catalog's tools read;
    without them, a sample of the same name counts as a different one.
    """
    existing = {(section, part.name): part for section in SECTIONS for part in getattr(catalog, section)}
    existing |= {("samples", name): None for name in catalog.sample_names}
    existing |= {("samples", name): rows for name, rows in (samples or {}).items()}
    names = Names([*draft.models, *draft.presenters, *draft.tools])
    drafted = _by_name(names) | {("samples", name): rows for name, rows in draft.samples.items()}

    renames = _renames(drafted, existing)
    settled = {place: _renamed(place, part, renames) for place, part in drafted.items()}
    sections: dict[str, Any] = {
        section: [part for place, part in settled.items() if place[0] == section] for section in SECTIONS
    }
    added: dict[str, Any] = {
        section: [
            *getattr(catalog, section),
            *(part for part in parts if (section, part.name) not in existing),
        ]
        for section, parts in sections.items()
    }
    unlimited = _unlimited(sections["models"], added["models"]) if draft.samples else ()
    return replace(catalog, **added), Draft(
        **sections,
        samples={renames.get(("samples", name), name): rows for name, rows in draft.samples.items()},
        notes=(*draft.notes, *unlimited, *_notes(drafted, existing, renames)),
    )


def _unlimited(new: Sequence[Model], every: Sequence[Model]) -> list[str]:
    """Beside rows that are limited by caller, people take it that all are."""
    names = [model.name for model in new if not model.scope] if any(model.scope for model in every) else []
    return [f"{name}: Every caller gets all its rows, as nothing says whose they are." for name in names]


def _by_name(names: Names) -> dict[tuple[str, str], Any]:
    return {(section, name): part for section in SECTIONS for name, part in getattr(names, section).items()}


def _spelling(section: str, name: str) -> tuple[str, str]:
    """Agents cannot tell `billing.pay` from `billing_pay`."""
    return section, wire_name(name) if section == "tools" else name


def _renames(drafted: Mapping[tuple[str, str], Any], existing: Mapping[tuple[str, str], Any]) -> Renames:
    """A new name changes all that refers to it, which may then need a new name too."""
    theirs = {_spelling(*place): part for place, part in existing.items()}
    taken = {*theirs, *(_spelling(*place) for place in drafted)}
    renames: Renames = {}
    while clashes := [
        place
        for place, part in drafted.items()
        if place not in renames
        and _spelling(*place) in theirs
        and theirs[_spelling(*place)] != _renamed(place, part, renames)
    ]:
        for section, name in clashes:
            numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
            renames[section, name] = next(new for new in numbered if _spelling(section, new) not in taken)
            taken.add(_spelling(section, renames[section, name]))
    return renames


def _renamed(place: tuple[str, str], part: Any, renames: Renames) -> Any:
    if not renames or not isinstance(part, Model | Presenter | Tool):
        return part
    return replace(_redirected(part, renames), name=renames.get(place, part.name))


def _redirected(part: Any, renames: Renames) -> Any:
    """A definition whose references, at any depth, use the new names."""
    if isinstance(part, tuple):
        return tuple(_redirected(item, renames) for item in part)
    if not isinstance(part, Definition):
        return part
    changes = {}
    for option, value in part.options().items():
        if isinstance(value, str):
            changed = renames.get((_SECTION_REFERRED_TO.get(option, ""), value), value)
        else:
            changed = value if option == "fields" else _redirected(value, renames)
        if changed != value:
            changes[option] = changed
    return replace(part, **changes) if changes else part


def _notes(
    drafted: Mapping[tuple[str, str], Any], existing: Mapping[tuple[str, str], Any], renames: Renames
) -> Iterator[str]:
    for (section, old), new in renames.items():
        if section in ("presenters", "tools"):
            yield f"{old} already exists and was left as it is. The new one is {new}."
    if drafted and not renames and drafted.keys() <= existing.keys():
        yield "All of this was already there, so nothing changed."
