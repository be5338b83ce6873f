"""The samples that a workspace's tools read, and replacing one with a newer file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlmodel import col, func, select

from mva_runtime import Catalog, Model
from mva_runtime.files import FileError, Row, RowSet
from mva_runtime.introspection import snake_case
from studio.access import Actor, Permission
from studio.db import Db, Store
from studio.errors import Conflict, Invalid, NotFound
from studio.importing import uploads
from studio.importing.tables import ImportReport
from studio.importing.uploads import Answers, Upload, WhichEntries, some
from studio.workspaces import gate, revisions, samples
from studio.workspaces.tables import Sample, Workspace


@dataclass(frozen=True)
class Listed:
    name: str
    tools: Sequence[str]
    models: Sequence[Model]
    id: str = ""
    """Empty if tools name a sample that has no rows here, as after loading a dump without them."""
    rows: int = 0
    size: int = 0

    @property
    def columns(self) -> list[str]:
        """The keys of a row that its models read."""
        return list(dict.fromkeys(str(field.raw_path[0]) for model in self.models for field in model.fields))

    @property
    def text_columns(self) -> list[str]:
        members = (field for model in self.models for field in model.fields)
        return [str(field.raw_path[0]) for field in members if field.kind in ("string", "enum")]


def listing(db: Db, workspace: Workspace) -> list[Listed]:
    revision = revisions.get(db, workspace)
    catalog = revisions.catalog_of(revision)
    query = select(Sample.id, Sample.row_count, func.length(Sample.rows_json))
    stored = {row[0]: row for row in db.exec(query.where(col(Sample.id).in_(revision.sample_ids.values())))}
    return [
        Listed(name, *_readers(catalog, name), *stored.get(revision.sample_ids.get(name, ""), ()))
        for name in sorted({*revision.sample_ids, *catalog.sample_names})
    ]


def get(db: Db, workspace: Workspace, name: str) -> Listed:
    for listed in listing(db, workspace):
        if listed.name == name:
            return listed
    raise NotFound(f"This workspace has no sample {name}.")


def replace_rows(
    store: Store,
    actor: Actor,
    workspace: Workspace,
    name: str,
    upload: Upload,
    answers: Answers,
    *,
    seen: str | None = None,
) -> ImportReport | None:
    """Keeps the definitions. `seen` is the id of the rows that the person means to replace.

    Returns None if the rows are the same.
    """
    actor.require(Permission.EDIT)
    with store.read() as db:
        listed = get(db, workspace, name)
    entry, declared = _entry(upload, answers, listed.text_columns), listed.columns
    rows = _respelled(entry.rows, declared)
    column_notes = list(_column_notes(name, _columns_of(rows), declared))
    with store.write() as db:
        old, latest = get(db, workspace, name), revisions.get(db, workspace)
        if seen not in (None, old.id):
            raise Conflict(f"Someone else replaced {name} meanwhile. Reload the page to see their rows.")
        notes = [f"{name} now has {len(entry.rows):,} rows, and had {old.rows:,}.", *entry.notes]
        notes += column_notes
        new_id = samples.add(db, workspace, rows)
        if new_id == old.id:
            return None
        revision = gate.submit(
            db,
            actor,
            workspace,
            revisions.catalog_of(latest),
            latest.sample_ids | {name: new_id},
            base=latest.number,
            message=f"Replaced the rows of {name} with {upload.label}"[:200],
        )
        report = ImportReport(workspace_id=workspace.id, revision=revision.number, tools=[], notes=notes)
        db.add(report)
    return report


def _readers(catalog: Catalog, name: str) -> tuple[list[str], list[Model]]:
    tools = [tool for tool in catalog.tools if tool.source and tool.source.sample_name == name]
    presenters = [catalog.presenter(tool.returns) for tool in tools if tool.returns]
    return [tool.name for tool in tools], [catalog.model(presenter.model) for presenter in presenters]


def _entry(upload: Upload, answers: Answers, text_columns: Sequence[str]) -> RowSet:
    try:
        contents = uploads.read(upload, answers, text_columns)
        picked = contents.pick(answers.entries)
    except FileError as error:
        raise Invalid(str(error)) from None
    if len(picked) > 1 or (answers.wants_choice and not answers.entries):
        raise WhichEntries(contents.entries)
    return picked[0]


def _columns_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def _respelled(rows: list[Row], declared: Sequence[str]) -> list[Row]:
    """`Due Date` is the declared `due_date`, unless another column could be too."""
    columns = _columns_of(rows)
    absent = {snake_case(column): column for column in set(declared).difference(columns)}
    spellings = Counter(map(snake_case, columns))
    renames = {
        column: absent[plain]
        for column in set(columns).difference(declared)
        if (plain := snake_case(column)) and plain in absent and spellings[plain] == 1
    }
    return [{renames.get(key, key): value for key, value in row.items()} for row in rows] if renames else rows


def _column_notes(name: str, columns: Sequence[str], declared: Sequence[str]) -> Iterator[str]:
    new = [column for column in columns if column not in declared]
    if declared and len(new) == len(columns):
        raise Invalid(
            f"None of this file's columns ({some(columns)}) is one that {name} declares "
            f"({some(declared)}). Import it as new data instead."
        )
    if new:
        yield f"Not declared, so agents do not see them until you add fields: {some(new)}."
    if gone := set(declared).difference(columns):
        yield f"Declared, but not in this file: {some(sorted(gone))}."
