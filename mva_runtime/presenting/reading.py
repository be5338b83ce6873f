"""Raw rows to plain dicts, in one pass through pydantic-core. Only declared fields are ever copied.

There are two readings of the same rows. `ShownReader` gives what the agent sees: masked and capped.
`FactReader` gives what expressions see: real values, of only the fields that they read.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Any

from pydantic_core import CoreSchema, SchemaValidator
from pydantic_core import core_schema as schema

from mva_runtime.definitions.fields import Field
from mva_runtime.definitions.presenter import MaskStyle
from mva_runtime.expressions.types import PARSERS, TYPE_OF_KIND
from mva_runtime.page import CutList, as_rows
from mva_runtime.paths import ABSENT, Path, as_mapping, dig
from mva_runtime.presenting.exposure import Exposure
from mva_runtime.presenting.masks import mask
from mva_runtime.scope import BoundScope
from mva_runtime.shape import Node
from mva_runtime.text import LONGEST_QUOTE, REDACTED, shorten
from mva_runtime.values import SCALARS, NotFinite, parse_or_none, parse_text

Validate = Callable[[Any], Any]


@dataclass(slots=True)
class Reading:
    """What one pass needs to know, and what it noticed."""

    scopes: Mapping[Path, BoundScope]
    """For the embeds whose rows still have to be checked."""
    met_non_finite: bool = False
    was_plain: bool = False
    """Whether texts and whole numbers are known to be shown just as they came."""


class Reader:
    """The walk over a shape that both readings share."""

    _stops_at_a_fault = False

    def __init__(self, shape: Node) -> None:
        rows = schema.list_schema(self._object(shape), strict=True, fail_fast=self._stops_at_a_fault)
        self._validate = _validator(rows)

    def read(self, raw_rows: list[Any], reading: Reading) -> list[Any]:
        rows: list[Any] = self._validate(raw_rows, context=reading)
        return rows

    def _wants(self, node: Node) -> bool:
        raise NotImplementedError

    def _scalar(self, node: Node) -> CoreSchema:
        raise NotImplementedError

    def _most_items(self, node: Node) -> int | None:
        raise NotImplementedError

    def _is_constant(self, node: Node) -> bool:
        """Whether it reads the same whatever the row holds, so that it need not be looked up."""
        return False

    def _first_of_many(self, items: list[Any], total: int, is_capped: bool = False) -> list[Any]:
        return items if len(items) == total else CutList(items, total, is_capped=is_capped)

    def _field(self, node: Node) -> CoreSchema:
        return self._value(node)

    def _value(self, node: Node) -> CoreSchema:
        if node.presenter:
            inner = self._embed(node)
        elif node.item:
            inner = self._list(node, node.item) if node.kind == "list" else self._map(node, node.item)
        else:
            inner = self._object(node) if node.kind == "object" else self._scalar(node)
        return schema.nullable_schema(inner)

    def _object(self, node: Node) -> CoreSchema:
        children = [child for child in node.children.values() if self._wants(child)]
        keys = [child.field.raw_path[0] for child in children]
        # Lifted and defaulted values are fetched beforehand, and put under keys that no row has.
        gathered: dict[str, Field] = {}
        fields = {}
        for child, key in zip(children, keys, strict=True):
            name, alias = child.field.name, key
            if self._is_constant(child):
                alias = f"\0{name}"
            elif len(child.field.raw_path) > 1 or child.field.default is not None:
                gathered[alias := f"\0{name}"] = child.field
            fields[name] = schema.typed_dict_field(self._field(child), required=False, validation_alias=alias)
        ready = schema.typed_dict_schema(fields, strict=True)

        def as_dict(raw: Any) -> dict[str, Any]:
            row = as_mapping(raw, keys)
            if row is None:
                raise ValueError("not an object")
            return _gather(row, gathered)

        if gathered:
            return schema.no_info_before_validator_function(as_dict, ready)
        return _for_dicts_or_else(ready, lambda raw, validate, _: validate(as_dict(raw)))

    def _list(self, node: Node, item: Node) -> CoreSchema:
        most = self._most_items(node)

        def read(raw: Any, validate: Validate) -> list[Any]:
            items = _items(raw)
            if items is None:
                raise ValueError("not a list")
            return self._first_of_many(validate(items[:most]), len(items))

        return schema.no_info_wrap_validator_function(read, schema.list_schema(self._value(item)))

    def _map(self, node: Node, item: Node) -> CoreSchema:
        def read(raw: Any, validate: Validate) -> dict[str, Any]:
            if not isinstance(raw, Mapping):
                raise ValueError("not a map")
            return self._entries(node, {parse_text(key): value for key, value in raw.items()}, validate)

        return schema.no_info_wrap_validator_function(read, self._value(item))

    def _entries(self, node: Node, entries: dict[str, Any], validate: Validate) -> dict[str, Any]:
        return {key: validate(value) for key, value in entries.items()}

    def _embed(self, node: Node) -> CoreSchema:
        most, path, one = self._most_items(node), node.path, self._object(node)

        def read(raw: Any, validate: Validate, info: Any) -> Any:
            scope, items = info.context.scopes.get(path), _items(raw)
            if items is None:
                return validate(raw) if scope is None or scope.admits(raw) else None
            admitted = [item for item in items if item is not None and (scope is None or scope.admits(item))]
            read_items = [self._embedded(item, validate) for item in admitted[:most]]
            if isinstance(raw, CutList) and len(admitted) == len(raw):
                return self._first_of_many(read_items, raw.total, raw.is_capped)
            return self._first_of_many(read_items, len(admitted))

        if node.model and node.model.scope:
            return schema.with_info_wrap_validator_function(read, one)
        return _for_dicts_or_else(one, read)

    def _embedded(self, raw: Any, validate: Validate) -> Any:
        return validate(raw)


class ShownReader(Reader):
    """Raises `ValidationError` for rows with a value of the wrong type."""

    def __init__(self, exposure: Exposure, hash_key: bytes) -> None:
        self._exposure = exposure
        self._hash_key = hash_key
        super().__init__(exposure.shape)

    def _wants(self, node: Node) -> bool:
        return self._exposure.restrictions.get(node.path) != "hide"

    def _most_items(self, node: Node) -> int:
        return node.caps.items

    def _is_constant(self, node: Node) -> bool:
        return self._exposure.restrictions.get(node.path) == "full" and not node.field.optional

    def _first_of_many(self, items: list[Any], total: int, is_capped: bool = False) -> list[Any]:
        rest = total - len(items)
        return [*items, f"…[{'at least ' if is_capped else '+'}{rest} more]"] if rest else items

    def _field(self, node: Node) -> CoreSchema:
        style = self._exposure.restrictions.get(node.path)
        if style is None or style == "hide" or (node.item and style != "full"):
            value = self._value(node)
            return schema.with_default_schema(value, on_error="omit") if node.field.lenient else value
        # A masked value is not even checked: null, or a wrong type, would say something about it.
        masked = self._masked(style)
        return masked if node.field.optional else schema.with_default_schema(masked, default=REDACTED)

    def _masked(self, style: MaskStyle) -> CoreSchema:
        key = self._hash_key
        hide = (lambda _: REDACTED) if style == "full" else (lambda value: mask(value, style, key))
        return schema.no_info_plain_validator_function(hide)

    def _scalar(self, node: Node) -> CoreSchema:
        style = self._exposure.restrictions.get(node.path)
        if style and style != "hide":
            return self._masked(style)
        scalar, longest = SCALARS[node.kind], node.caps.characters
        is_text = TYPE_OF_KIND[node.kind] == "text"

        def show(raw: Any, info: Any) -> Any:
            try:
                value = scalar.show(raw)
            except NotFinite:
                info.context.met_non_finite = True
                return None
            return shorten(value, longest) if is_text else value

        ready = schema.str_schema(strict=True, max_length=longest) if is_text else scalar.ready
        return self._ready_or(node, ready, schema.with_info_plain_validator_function(show))

    def _ready_or(self, node: Node, ready: CoreSchema | None, convert: CoreSchema) -> CoreSchema:
        return _first_of(ready, convert)

    def _entries(self, node: Node, entries: dict[str, Any], validate: Validate) -> dict[str, Any]:
        by_key = self._exposure.key_restrictions.get(node.path, {})
        kept = [key for key in entries if by_key.get(key.casefold()) != "hide"]
        shown, most = {}, self._most_items(node)
        for key in islice(kept, most):
            style = by_key.get(key.casefold())
            if style and style != "hide":
                value = mask(
                    entries[key],
                    "full" if node.path in self._exposure.restrictions else style,
                    self._hash_key,
                )
            else:
                value = validate(entries[key])
            shown[shorten(key, LONGEST_QUOTE)] = value
        return shown if len(kept) <= most else {**shown, "…": f"[+{len(kept) - most} more]"}


class FactReader(Reader):
    """Never raises for a row that is an object: a value of the wrong type reads as null."""

    def __init__(self, shape: Node, reads: Collection[Path], start: Path = ()) -> None:
        """`reads` are from the embed at `start`. On the way there, only shown objects are read."""
        self._wanted = {(start + path)[:length] for path in reads for length in range(len(start + path) + 1)}
        self._start = start
        super().__init__(shape)

    def _wants(self, node: Node) -> bool:
        return node.path in self._wanted

    def _most_items(self, node: Node) -> int | None:
        return node.caps.items if len(node.path) <= len(self._start) else None

    def _value(self, node: Node) -> CoreSchema:
        return _or_null(super()._value(node))

    def _embedded(self, raw: Any, validate: Validate) -> Any:
        return parse_or_none(validate, raw)

    def _scalar(self, node: Node) -> CoreSchema:
        value_type = TYPE_OF_KIND[node.kind]
        is_plain = value_type in ("text", "boolean") or node.kind == "integer"
        parse = schema.no_info_plain_validator_function(PARSERS[value_type])
        return _first_of(SCALARS[node.kind].ready if is_plain else None, parse)


def _first_of(ready: CoreSchema | None, otherwise: CoreSchema) -> CoreSchema:
    return schema.union_schema([ready, otherwise], mode="left_to_right") if ready else otherwise


def _or_null(inner: CoreSchema) -> CoreSchema:
    return schema.with_default_schema(inner, default=None, on_error="default")


def _validator(of: CoreSchema) -> Callable[..., Any]:
    return SchemaValidator(of, {"loc_by_alias": False, "cache_strings": False}).validate_python


def _for_dicts_or_else(ready: CoreSchema, read: Callable[[Any, Validate, Any], Any]) -> CoreSchema:
    """A dict never enters Python. For anything else, `read` gets the value and a way to apply `ready`."""
    validator = cache(lambda: _validator(ready))  # Nesting `ready` twice would double it at every level.

    def otherwise(raw: Any, info: Any) -> Any:
        if isinstance(raw, dict):
            raise ValueError("already tried")
        return read(raw, partial(validator(), context=info.context), info)

    return _first_of(ready, schema.with_info_plain_validator_function(otherwise))


def _items(raw: Any) -> Sequence[Any] | None:
    """An iterator does not count as a list, since it would not last for both readings."""
    return None if isinstance(raw, Iterator) else as_rows(raw)


def _gather(row: Mapping[str, Any], gathered: Mapping[str, Field]) -> dict[str, Any]:
    prepared = dict(row)
    for key, field in gathered.items():
        value = dig(row, field.raw_path)
        if value is not ABSENT or field.default is not None:
            prepared[key] = field.default if value is ABSENT else value
        else:
            prepared.pop(key, None)
    return prepared
