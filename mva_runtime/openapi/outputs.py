"""What an operation returns: where its rows are, and the entity that all like them share."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mva_runtime.definitions.fields import Field, Object
from mva_runtime.drafting import Entity, EntityName, draft_entity
from mva_runtime.files.places import is_spring_page
from mva_runtime.naming import snake_case
from mva_runtime.openapi.conversion import output_field
from mva_runtime.openapi.masks import find_masks, with_masks
from mva_runtime.openapi.schemas import Schema, Schemas, text
from mva_runtime.paths import Path, join_path

WRAPPER = "value"

_PAYLOAD = re.compile(r"data|results?|records?|items?|rows|values?|content|payload|response|embedded")
_BESIDE_THE_ROWS = re.compile(
    r"(.+_)?(count|total|pages?|cursor|token|offset|limit|size|more|links?|url)"
    r"|(total|next|prev|previous|page|request|max|start|is|has)(_.+)?"
    r"|meta|metadata|paging|pagination|errors?|warnings|status|code|ok|success|message|object|kind|etag"
    r"|incomplete_results|(first|last)(_id)?|done|skip|self|api_version|odata_.+"
)
_WORDS_OF_A_REPLY = re.compile(r"\A(get|list|load|find|fetch)_|_(response|result|dto)\Z")
_ADDRESS = re.compile(r"(.+_)?(ur[il]|link|href)|uri-reference")
_DEEPEST_ENVELOPE = 3


@dataclass(frozen=True)
class Output:
    entity: Entity
    rows: Path
    many: bool
    wrap: str

    @property
    def options(self) -> dict[str, Any]:
        """For the source."""
        return {"rows": join_path(self.rows), "many": self.many, "wrap": self.wrap}


class Outputs:
    def __init__(self, schemas: Schemas) -> None:
        self._schemas = schemas
        self._entities: dict[Hashable, Entity | None] = {}
        self._titles: dict[str, int] = {}

    def of(self, raw: Any, fallback_name: str) -> Output | None:
        """None if the schema describes nothing that can be shown."""
        path, raw = self._unwrapped(raw, ())
        many = self._schemas.read(raw).type == "array"
        raw = self._schemas.read(raw).keywords.get("items") if many else raw
        schema = self._schemas.read(raw)
        if not schema.type or (schema.type == "object" and not _says_what_it_holds(schema)):
            return None
        if schema not in self._entities:
            telling = [key for key in path if not _PAYLOAD.fullmatch(snake_case(key))]
            self._entities[schema] = self._entity(schema, raw, schema.name or [fallback_name, *telling][-1])
        entity, is_object = self._entities[schema], schema.type == "object" and schema.properties
        return Output(entity, path, many, "" if is_object else WRAPPER) if entity else None

    def skeleton(self, raw: Any, depth: int = _DEEPEST_ENVELOPE, name: str = "") -> Any:
        """A stand-in for a reply, with the keys that paging may be told by."""
        schema = self._schemas.read(raw)
        if schema.type == "object":
            beside = [key for key in schema.properties if _BESIDE_THE_ROWS.fullmatch(snake_case(key))]
            keys = list(schema.properties)[:20] if depth < _DEEPEST_ENVELOPE else beside
            return {key: self.skeleton(schema.properties[key], depth - 1, key) for key in keys if depth}
        is_address = any(map(_ADDRESS.fullmatch, (snake_case(name), text(schema.keywords.get("format")))))
        return [] if schema.type == "array" else "/" * is_address

    def _unwrapped(self, raw: Any, path: Path) -> tuple[Path, Any]:
        """An envelope holds one thing, beside words about the reply itself."""
        properties = self._schemas.read(raw).properties
        content = [key for key in properties if not _BESIDE_THE_ROWS.fullmatch(snake_case(key))]
        content = ["content"] if is_spring_page(properties) else content
        if len(content) != 1 or len(path) >= _DEEPEST_ENVELOPE:
            return path, raw
        [key] = content
        inner = self._schemas.read(properties[key])
        is_wrapped = _PAYLOAD.fullmatch(snake_case(key)) or (inner.name and len(properties) == 1)
        if inner.type == "array" or (inner.properties and is_wrapped):
            return self._unwrapped(properties[key], (*path, key))
        return path, raw

    def _entity(self, schema: Schema, raw: Any, name: str) -> Entity | None:
        field = output_field(self._schemas, raw)
        if field is None:
            return None
        members = field.fields if isinstance(field, Object) else [replace(field, name=WRAPPER)]
        masks = tuple(find_masks(self._schemas, field, raw, () if isinstance(field, Object) else (WRAPPER,)))
        # Schemas that are written out at each use are one entity if they are the same.
        identity = schema.name, repr(members), masks
        if identity not in self._entities:
            entity = draft_entity(self._unused(name), members, key=_key(members))
            self._entities[identity] = with_masks(entity, masks)
        return self._entities[identity]

    def _unused(self, name: str) -> EntityName:
        full = snake_case(name.rpartition(".")[2])
        short = EntityName.of(_WORDS_OF_A_REPLY.sub("", full))
        chosen = EntityName.of(full) if short.title in self._titles else short
        while chosen.title in self._titles:
            self._titles[short.title] += 1
            number = self._titles[short.title]
            chosen = EntityName(f"{short.singular}_{number}", f"{short.plural}_{number}")
        self._titles[chosen.title] = 1
        return chosen


def _says_what_it_holds(schema: Schema) -> bool:
    values = schema.keywords.get("additionalProperties")
    return bool(schema.properties or (values and isinstance(values, dict)))


def _key(members: Sequence[Field]) -> Sequence[str]:
    usable = {member.name for member in members if member.kind in ("string", "integer")}
    return [name for name in ("id", "uuid") if name in usable][:1]
