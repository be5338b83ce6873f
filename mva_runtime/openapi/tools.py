"""One operation as a tool."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from mva_runtime.definitions.tools import Action, Query, Tool
from mva_runtime.drafting import Entity, judge
from mva_runtime.openapi.errors import OpenApiError
from mva_runtime.openapi.inputs import Inputs
from mva_runtime.openapi.operations import PLACEHOLDER, Operation
from mva_runtime.openapi.outputs import Outputs
from mva_runtime.openapi.schemas import listed, mapping, text
from mva_runtime.paths import join_path
from mva_runtime.sources import http

_SEPARATORS = {"csv": ",", "form": ",", "ssv": " ", "spaceDelimited": " ", "pipes": "|", "pipeDelimited": "|"}
_SET_BY_THE_CLIENT = re.compile(r"accept|content-type|content-length|authorization", re.IGNORECASE)
_FROM_ZERO = re.compile(r"\b(zero|0)[- ](based|indexed)|\b(from|at) (zero|0)\b", re.IGNORECASE)
_CREDENTIAL = re.compile(r"(x-)?(api[-_]?key|access[-_]?token|auth[-_]?token)", re.IGNORECASE)


@dataclass(frozen=True)
class Drafted:
    tool: Tool
    entity: Entity | None
    notes: tuple[str, ...]


def draft_tool(operation: Operation, name: str, connection: str, prefix: str, outputs: Outputs) -> Drafted:
    """Raises `OpenApiError` or `DefinitionError`."""
    if operation.method in ("HEAD", "OPTIONS", "TRACE"):
        raise OpenApiError(f"A {operation.method} request returns no data.")
    parameters, reply, inputs = operation.parameters, operation.reply(), Inputs(operation.schemas)
    output = outputs.of(reply.get("schema"), _noun(operation))
    if output is None and not operation.writes:
        raise OpenApiError("It does not describe a JSON reply. Define this call by hand, from a sample.")
    paging = _paging(operation, outputs) if output and output.many and not operation.writes else None
    path = _path(operation, inputs)
    paged = {paging.parameter, paging.size_parameter} if paging else set()
    others = [found for found in parameters if found.get("in") != "query" or found["name"] not in paged]
    options = _query_and_headers(others, inputs) | (output.options if output else {})
    if body := operation.body():
        options["body"] = inputs.add_object(body.schema, required=body.required)
        options["encoding"] = "form" if body.is_form else "json"
        if not body.is_form and body.media_type != "application/json":
            options["headers"]["Content-Type"] = http.literal(body.media_type)
    method: Any = operation.method
    common: dict[str, Any] = {
        "params": inputs.params,
        "returns": output.entity.presenter.name if output else None,
        "source": http.Request(connection, prefix + path, method=method, paging=paging, **options),
    }
    tool: Tool = (
        Action(name, operation.description, idempotent=method in ("PUT", "DELETE"), **common)
        if operation.writes
        else Query(name, operation.description, **common)
    )
    return Drafted(tool, output.entity if output else None, tuple(inputs.notes))


def _noun(operation: Operation) -> str:
    words = [part for part in operation.path.split("/") if part and "{" not in part]
    return words[-1] if words and not operation.writes else operation.name


def _path(operation: Operation, inputs: Inputs) -> str:
    declared = {found["name"]: found for found in operation.parameters if found.get("in") == "path"}
    templates = {}
    for name in dict.fromkeys(PLACEHOLDER.findall(operation.path)):
        if name not in declared:
            raise OpenApiError(f"Its path has {{{name}}}, but no parameter of that name.")
        if declared[name].get("style", "simple") != "simple":
            raise OpenApiError(f"Its path parameter {name} has a style other than simple.")
        templates[name] = _add(inputs, {**declared[name], "required": True})
    return PLACEHOLDER.sub(lambda found: templates[found[1]], operation.path)


def _query_and_headers(parameters: list[Mapping[str, Any]], inputs: Inputs) -> dict[str, Any]:
    """Optional headers are left out: they are for caches and proxies, not for agents."""
    query: dict[str, str] = {}
    headers = {}
    for found in parameters:
        name, place, required = found["name"], found.get("in"), found.get("required") is True
        if place == "cookie" and required:
            raise OpenApiError(f"It needs the cookie {name}, and no cookies are sent.")
        if place == "query" and not _CREDENTIAL.fullmatch(name):
            query |= _query_entries(found, inputs)
        elif place == "header" and required and not _is_supplied(name):
            headers[name] = _add(inputs, found)
    return {"query": {name: template for name, template in query.items() if template}, "headers": headers}


def _is_supplied(header: str) -> bool:
    verdict = judge(header)
    return bool(_SET_BY_THE_CLIENT.fullmatch(header) or (verdict and verdict.kind == "secret"))


def _query_entries(found: Mapping[str, Any], inputs: Inputs) -> dict[str, str]:
    name, properties = found["name"], inputs.properties_of(_schema(found))
    if not properties:
        return {name: _add(inputs, found)}
    keys = {key: f"{name}[{key}]" if found.get("style") == "deepObject" else key for key in properties}
    return {keys[key]: inputs.add(keys[key], raw, required=False) for key, raw in properties.items()}


def _add(inputs: Inputs, found: Mapping[str, Any]) -> str:
    if "content" in found and found.get("required") is True:
        raise OpenApiError(f"Its parameter {found['name']} is sent as a media type, which is not supported.")
    if "content" in found:
        return ""
    return inputs.add(
        found["name"],
        _schema(found),
        required=found.get("required") is True,
        description=found.get("description"),
        separator=_separator(found),
    )


def _schema(found: Mapping[str, Any]) -> Any:
    return found.get("schema", found)  # In Swagger 2 a parameter is its own schema.


def _separator(found: Mapping[str, Any]) -> str:
    """What joins a list; nothing if its name repeats instead."""
    if "schema" not in found:
        return _SEPARATORS.get(text(found.get("collectionFormat", "csv")), "")
    style = text(found.get("style", "form"))
    return "" if found.get("explode", style == "form") else _SEPARATORS.get(style, "")


def _paging(operation: Operation, outputs: Outputs) -> http.Paging | None:
    declared = {found["name"]: found for found in operation.parameters if found.get("in") == "query"}
    said = {
        name: {**found, **operation.schemas.read(_schema(found)).keywords} for name, found in declared.items()
    }
    names = [name for name, words in said.items() if not _is_a_filter(words)]
    reply = operation.reply()
    has_link = any(name.lower() == "link" for name in mapping(reply.get("headers")))
    skeleton = outputs.skeleton(reply.get("schema"))
    paging = http.guess_paging(names, skeleton, has_link_header=has_link)
    if paging is None:
        return None
    page, most = said.get(paging.parameter, {}), said.get(paging.size_parameter, {}).get("maximum")
    is_echoed = isinstance(skeleton, dict) and paging.parameter in skeleton
    if paging.style == "offset" and page.get("type") == "string" and is_echoed:  # It counts nothing.
        paging = replace(paging, style="cursor", next=join_path([paging.parameter]))
    return replace(
        paging,
        size=min(paging.size, most) if type(most) is int and most > 0 else paging.size,
        first=_first_page(page) if paging.style == "page" else 1,
    )


def _is_a_filter(parameter: Mapping[str, Any]) -> bool:
    """Whatever its name suggests: an `after` that takes a date, or a `size` that is S, M or L."""
    has_labels = any(text(choice).isalpha() for choice in listed(parameter.get("enum")))
    return has_labels or parameter.get("format") in ("date", "date-time")


def _first_page(parameter: Mapping[str, Any]) -> int | None:
    """Starting at 1 where pages count from 0 would lose the first rows, so it is never guessed."""
    stated = parameter.get("default", parameter.get("minimum"))
    if stated == 0 or _FROM_ZERO.search(text(parameter.get("description"))):
        return 0
    return 1 if stated == 1 or parameter.get("required") else None
