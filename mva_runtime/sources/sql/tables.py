"""What a database says about one of its tables or views."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy import types
from sqlalchemy.dialects import mysql, postgresql
from sqlalchemy.engine.interfaces import ReflectedColumn, ReflectedIndex
from sqlalchemy.exc import NoSuchTableError, SAWarning

from mva_runtime.errors import ToolError

# Reflection warns of unusual types and indexes, which are handled here like any other.
warnings.filterwarnings("ignore", category=SAWarning, module=__name__)

Family = Literal[
    "text", "enum", "uuid", "integer", "float", "decimal", "boolean", "bit", "date", "timestamp", "json",
    "array", "bytes", "other", "untyped",
]  # fmt: skip

_FAMILIES: Sequence[tuple[Any, Family]] = (
    (types.Enum, "enum"),
    (mysql.SET, "other"),
    (types.String, "text"),
    (types.Uuid, "uuid"),
    (types.Boolean, "boolean"),
    ((types.Integer, mysql.YEAR), "integer"),
    (mysql.BIT, "bit"),
    (types.Float, "float"),
    (types.Numeric, "decimal"),
    (types.DateTime, "timestamp"),
    (types.Date, "date"),
    (types.JSON, "json"),
    (types.ARRAY, "array"),
    (
        (types.LargeBinary, types.BINARY, types.VARBINARY, mysql.TINYBLOB, mysql.MEDIUMBLOB, mysql.LONGBLOB),
        "bytes",
    ),
    (types.NullType, "untyped"),
)
_ROWID = "_rowid_"
_NOT_IN_ORDER = {"postgresql_using", "mysql_prefix", "mysql_length"}
"""Options of an index that hashes its values, takes them apart or holds only their start."""


@dataclass(frozen=True)
class Column:
    name: str
    type: types.TypeEngine[Any]
    nullable: bool = True
    has_default: bool = False
    is_generated: bool = False
    """The database numbers or computes it."""
    comment: str = ""

    @cached_property
    def family(self) -> Family:
        return next((family for kind, family in _FAMILIES if isinstance(self.type, kind)), "other")

    @property
    def holds_packed_uuids(self) -> bool:
        """MySQL has no type for them, so they are kept as `BINARY(16)`."""
        return isinstance(self.type, types.BINARY) and self.type.length == 16

    @property
    def labels(self) -> Sequence[str]:
        return getattr(self.type, "enums", ())

    @property
    def length(self) -> int | None:
        return getattr(self.type, "length", None) if self.family == "text" else None


@dataclass(frozen=True)
class ForeignKey:
    table: str
    on: Mapping[str, str]
    """Each of its columns, with the other table's column that it equals."""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """As a source names it, which may be with its schema."""
    clause: sa.TableClause
    columns: Mapping[str, Column]
    primary_key: Sequence[str]
    unique: Sequence[Sequence[str]]
    """Each set of columns that no two rows share, the primary key first."""
    foreign_keys: Sequence[ForeignKey]
    is_view: bool
    indexes: Sequence[Sequence[str]]
    """Each order in which the database can read all rows without sorting them."""
    row_key: Sequence[str]
    """What singles out any row and is never null, if anything does."""

    def find(self, name: str) -> Column | None:
        """Most databases ignore the letter case of a name, and so do the people who use them."""
        similar = (column for column in self.columns.values() if column.name.lower() == name.lower())
        return self.columns.get(name) or next(similar, None)

    def is_unique(self, columns: Collection[str]) -> bool:
        return any(set(names) <= set(columns) for names in self.unique)

    def is_indexed(self, given: Collection[str], order: Sequence[str] = ()) -> bool:
        """Whether an index leads to the rows that have `given` values, and holds them in that `order`."""
        rest = [name for name in order if name not in given]
        return any(
            set(index[: len(given)]) == set(given) and list(index[len(given) :][: len(rest)]) == rest
            for index in self.indexes
        )


def mismatch(message: str) -> ToolError:
    return ToolError(message, hint="The database no longer matches the model. Tell the server's owner.")


def reflect(inspector: sa.Inspector, name: str) -> Table:
    """Raises `ToolError` if there is no such table."""
    schema, _, bare = name.partition(".") if "." in name and not inspector.has_table(name) else ("", "", name)
    try:
        return _reflect(inspector, name, bare, schema or None)
    except NoSuchTableError:
        raise mismatch(f"The table {name} is missing.") from None


def _reflect(inspector: sa.Inspector, name: str, bare: str, schema: str | None) -> Table:
    described = inspector.get_columns(bare, schema)
    is_view = bare in view_names(inspector, schema)
    key = [] if is_view else inspector.get_pk_constraint(bare, schema)["constrained_columns"]
    referring = [] if is_view else inspector.get_foreign_keys(bare, schema)
    # SQLite numbers the rows of any table whose whole key is one INTEGER, unless it is given one.
    is_own = len(key) == 1 and all(found["constrained_columns"] != key for found in referring)
    rowid = key if inspector.dialect.name == "sqlite" and is_own else []
    columns = {column["name"]: _column(column, column["name"] in rowid) for column in described}
    indexes = [] if is_view else inspector.get_indexes(bare, schema, include_auto_indexes=True)
    indexes = [index for index in indexes if not any(name.endswith("_where") for name in _options(index))]
    unique = [_leading(index) for index in indexes if index["unique"] and all(index["column_names"])]
    unique = [key, *unique] if key else unique
    foreign_keys = [
        ForeignKey(
            ".".join(filter(None, [found["referred_schema"], found["referred_table"]])),
            dict(zip(found["constrained_columns"], found["referred_columns"], strict=True)),
        )
        for found in referring
        if len(found["constrained_columns"]) == len(found["referred_columns"])
    ]
    # An index ends with its row's address. In MySQL that is the key, and in SQLite a key that numbers rows.
    ends_with_key = inspector.dialect.name == "mysql" or any(columns[name].is_generated for name in rowid)
    orders = [
        list(dict.fromkeys([*_leading(index), *(key if ends_with_key else ())]))
        for index in indexes
        if _NOT_IN_ORDER.isdisjoint(_options(index))
    ]
    hidden_key = (
        [_ROWID] if inspector.dialect.name == "sqlite" and not is_view and _ROWID not in columns else []
    )
    row_key = next((names for names in unique if not any(columns[n].nullable for n in names)), hidden_key)
    clause = sa.table(bare, *map(sa.column, dict.fromkeys([*columns, *row_key])), schema=schema)
    return Table(
        name, clause, columns, key, unique, foreign_keys, is_view, [key, *orders] if key else orders, row_key
    )


def _options(index: ReflectedIndex) -> Collection[str]:
    return index.get("dialect_options", {})


def _leading(index: ReflectedIndex) -> list[str]:
    """Its columns, up to the first expression."""
    return [name for name in takewhile(bool, index["column_names"]) if name]


def view_names(inspector: sa.Inspector, schema: str | None) -> list[str]:
    is_postgresql = inspector.dialect.name == "postgresql"
    stored = inspector.get_materialized_view_names(schema) if is_postgresql else []
    return [*inspector.get_view_names(schema), *stored]


def _column(described: ReflectedColumn, may_be_rowid: bool) -> Column:
    kind = described["type"]
    while isinstance(kind, postgresql.DOMAIN):
        kind = kind.data_type
    is_rowid = may_be_rowid and type(kind) is types.INTEGER
    is_numbered = is_rowid or described.get("autoincrement") is True or "identity" in described
    return Column(
        described["name"],
        kind,
        nullable=described["nullable"] and not is_rowid,
        has_default=described.get("default") is not None,
        is_generated=is_numbered or "computed" in described,
        comment=described.get("comment") or "",
    )
