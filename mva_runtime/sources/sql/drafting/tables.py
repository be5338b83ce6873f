"""From chosen tables and views to models, presenters and read-only tools."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from mva_runtime.catalog import Catalog
from mva_runtime.definitions.fields import Field
from mva_runtime.definitions.model import Link, Model
from mva_runtime.definitions.presenter import Presenter
from mva_runtime.definitions.tools import Filter, Query
from mva_runtime.drafting import Draft, Entity, draft_entity, propose_filters
from mva_runtime.drafting.protection import unpublished
from mva_runtime.errors import DefinitionError
from mva_runtime.sources.sql.definitions import Get, List
from mva_runtime.sources.sql.drafting.embeds import with_embeds
from mva_runtime.sources.sql.drafting.indexes import missing_from
from mva_runtime.sources.sql.drafting.rules import column_rules
from mva_runtime.sources.sql.drafting.scopes import (
    RowLimit,
    as_told_to_all,
    hand_down,
    limit_rows,
    with_scoped_parents,
)
from mva_runtime.sources.sql.drafting.sketches import Sketch, Sketchbook
from mva_runtime.sources.sql.drafting.surveys import Survey, SurveyError
from mva_runtime.sources.sql.drafting.writes import OPERATIONS, key_parameters, writable_fields

_MOST_REFERENCE_FILTERS = 4


def draft_tables(
    survey: Survey,
    connection: str,
    tables: Sequence[str] = (),
    *,
    limit: RowLimit | None = None,
    catalog: Catalog | None = None,
) -> Draft:
    """For each table, or else for all: a model, a presenter, `list_x` and, if it has a key, `get_x`.

    Tables that `catalog` already serves are left alone, and the new ones inherit their scopes.
    Raises `SurveyError`, and `DefinitionError` for a wrong `limit`.
    """
    book = Sketchbook(survey, connection, catalog)
    chosen, notes = _choose(book, [survey.spell(name) for name in tables or survey.names])
    limited = _limited(book, survey.spell(limit.table)) if limit else None
    if limit and limited:
        limit_rows(limited, limit)
    hand_down(book.sketches.values())
    doubts = {sketch: doubt for sketch in chosen if (doubt := _doubt(book, sketch))}
    for sketch, doubt in doubts.items():
        if tables:
            sketch.notes.append(f"Every caller gets all its rows, though it is {doubt}.")
        else:
            chosen.remove(sketch)
            notes.append(f"{sketch.table.name} was left out, as {doubt}.")
    if doubts and not tables:
        notes.append("If every caller may see all rows of one of those, pick it by name.")

    presented = [*chosen, *(sketch for sketch in book.sketches.values() if sketch.has_tools)]
    kept = with_scoped_parents(chosen)
    for sketch in kept:
        if sketch.is_new:
            sketch.model = _finished(sketch, [*kept, *presented], chosen)
        elif sketch in chosen:
            sketch.presenter = _presenter_for_known_model(survey, sketch)
    return Draft(
        models=[sketch.model for sketch in kept if sketch.is_new],
        presenters=[with_embeds(sketch, presented) for sketch in chosen],
        tools=[tool for sketch in chosen for tool in _tools(sketch, connection)],
        notes=[
            *notes,
            *(f"{sketch.model.name}: {note}" for sketch in chosen for note in _notes(survey, sketch)),
        ],
    )


def _choose(book: Sketchbook, names: Sequence[str]) -> tuple[list[Sketch], list[str]]:
    """The tables that can get tools, and a note on each that cannot."""
    chosen, notes = [], []
    for name in dict.fromkeys(names):
        try:
            sketch = book.add(name)
        except SurveyError as error:
            notes.append(f"{name} was left out. {error}")
            continue
        if sketch.has_tools:
            notes.append(f"{name} is already imported, and was left as it is.")
        else:
            chosen.append(sketch)
    return chosen, notes


def _doubt(book: Sketchbook, sketch: Sketch) -> str:
    """Why it is not imported unless it is picked. Nothing tells a table of countries from one of users."""
    if sketch.model.scope:
        return ""
    if sketch.table.is_view and (book.has_scopes or book.tenancy.word):
        return "a view that may show any caller's rows"
    return f"a table that is tied to no {book.tenancy.word}" if book.tenancy.word else ""


def _limited(book: Sketchbook, table: str) -> Sketch:
    for known in filter(None, book.served):
        if book.keys.reaches(known, table):
            message = (
                f"{known} is already imported and needs this limit too. Import first, then limit the rows."
            )
            raise DefinitionError.of(message, "column")
    return book.add(table)


def _finished(sketch: Sketch, modelled: Collection[Sketch], chosen: Sequence[Sketch]) -> Model:
    links = [link for link, parent in sketch.parents if parent in modelled]
    for child in chosen if sketch in chosen else ():
        for link in (link for link, parent in child.parents if parent is sketch):
            name = (
                child.name.plural
                if link.name == sketch.name.singular
                else f"{child.name.plural}_by_{link.name}"
            )
            on = {theirs: ours for ours, theirs in link.on.items()}
            links.append(
                Link(
                    sketch.free_name(name, links), child.model.name, table=child.table.name, on=on, many=True
                )
            )
    members = [_finished_field(sketch, member) for member in sketch.model.fields]
    model = replace(sketch.model, fields=members, links=links)
    profiles = {name: [member.name for member in writable_fields(model, name)] for name in OPERATIONS}
    is_writable = sketch in chosen and not sketch.table.is_view
    return replace(model, fillable={name: names for name, names in profiles.items() if names and is_writable})


def _finished_field(sketch: Sketch, member: Field) -> Field:
    column = sketch.table.columns[member.raw_path[0]]
    if not member.hidden and _refers_to_a_secret(sketch, member):
        sketch.notes.append(f"{member.name} is hidden, as it repeats another table's secret.")
        return replace(unpublished(member), hidden=True)
    member = as_told_to_all(sketch, member)
    return replace(member, guarded=True) if column.is_generated else member


def _refers_to_a_secret(sketch: Sketch, member: Field) -> bool:
    """As a foreign key does that holds a session's token."""
    return any(
        parent.model.by_name[theirs].hidden and theirs not in parent.model.scope
        for link, parent in sketch.parents
        if (theirs := link.on.get(member.name))
    )


def _presenter_for_known_model(survey: Survey, sketch: Sketch) -> Presenter:
    """It was drafted earlier only to carry a scope, so its masks are worked out now."""
    table, model = sketch.table, sketch.model
    columns = {column.name: column for member in model.fields if (column := table.find(member.raw_path[0]))}
    rows = survey.sample(table, list(columns.values()))
    entity = draft_entity(sketch.name, model.fields, rows, key=(), scoped=False)
    rules = [*entity.presenter.rules, *column_rules(entity, table, rows)]
    return replace(entity.presenter, name=model.name, model=model.name, rules=rules)


def _tools(sketch: Sketch, connection: str) -> Iterator[Query]:
    name, model, presenter = sketch.name, sketch.model, sketch.presenter
    assert presenter
    entity = Entity(name, model, presenter, ())
    # The first rows of a table often agree where later ones differ, so they cannot rule a filter out.
    filters, sort = propose_filters(entity)
    references = [Filter(field) for link in model.links if not link.many for field in link.on]
    shown = {member.name for member in entity.open_fields}
    shown -= {"cursor", "sort", "limit", "fields"}  # A list's own parameters.
    references = [wish for wish in references if wish.field in shown][:_MOST_REFERENCE_FILTERS]
    settled = () if model.unscoped_roles else model.scope
    by_name = {wish.parameter_name: wish for wish in (*references, *filters) if wish.field not in settled}
    yield Query(
        f"list_{name.plural}",
        f"List {name.plural.replace('_', ' ')}",
        returns=presenter.name,
        source=List(connection, sketch.table.name),
        filters=list(by_name.values()),
        sort=sort,
    )
    if _has_usable_key(model):
        yield Query(
            f"get_{name.singular}",
            f"Get one {name.singular.replace('_', ' ')} by its {' and '.join(model.key_names)}",
            params=key_parameters(model),
            returns=presenter.name,
            source=Get(connection, sketch.table.name),
        )


def _has_usable_key(model: Model) -> bool:
    return bool(model.key) and not any(model.by_name[name].hidden for name in model.key_names)


def _notes(survey: Survey, sketch: Sketch) -> Iterator[str]:
    yield from sketch.notes
    for index in missing_from(survey, sketch.table, sketch.model):
        yield f"Pages may be slow, as this large table lacks an index to {index.purpose}: {index.statement}"
    if not _has_usable_key(sketch.model):
        yield f"No visible key identifies each row, so there is no get_{sketch.name.singular} tool."
