"""One tool of another MCP server, as a definition."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec
from pydantic import JsonValue

from mva_runtime.definitions.base import Name, definition
from mva_runtime.errors import Problem, ToolError
from mva_runtime.sources.remote.paging import Mark
from mva_runtime.sources.remote.replies import Reply, Write, encode_json
from mva_runtime.sources.remote.source import RemoteSource
from mva_runtime.sources.remote.templates import Values

if TYPE_CHECKING:
    from mva_runtime.calling.resources import Connection


def _unrounded(text: str) -> float:
    """The SDK sends every fraction as a float."""
    if Decimal(repr(number := float(text))) != Decimal(text):
        message = "A number has more digits than the upstream can be sent. Round it to 15 digits."
        raise ToolError(message, code="invalid_arguments")
    return number


_decode = msgspec.json.Decoder(float_hook=_unrounded).decode


@definition
class Tool(RemoteSource):
    """It counts as changing data unless `read_only` says otherwise."""

    kind: ClassVar[str] = "mcp.tool"

    name: Name
    """The other server's name for it."""
    _: KW_ONLY
    arguments: Mapping[Name, JsonValue] = field(default_factory=dict)
    """What to send: `{"id": "{contact_id}", "team": "{caller.tenant}"}`."""

    @property
    def writes(self) -> bool:
        return not self.read_only

    @property
    def templates(self) -> Mapping[str, Any]:
        return {"arguments": self.arguments}

    def _problems(self) -> Iterator[Problem]:
        yield from super()._problems()
        if self.paging and self.paging.style == "link":
            yield Problem(("paging", "style"), "A tool's result has no links to follow.")

    def prepare(self, values: Values, mark: Mark = None) -> dict[str, Any]:
        arguments = values.fill(self.arguments) | (self.paging.parameters(mark) if self.paging else {})
        plain: dict[str, Any] = _decode(encode_json(arguments))
        return plain

    async def ask(
        self, connection: "Connection", values: Values, mark: Mark = None, *, write: Write | None = None
    ) -> Reply:
        from mva_runtime.sources.mcp.client import call_tool

        return await call_tool(connection, self.name, self.prepare(values, mark), is_write=write is not None)


@dataclass(frozen=True)
class ListedTool:
    """What another server says about one of its tools."""

    name: str
    description: str
    input_schema: Mapping[str, Any]
    output_schema: Mapping[str, Any] | None
    read_only: bool
    destructive: bool
    idempotent: bool


async def list_tools(connection: "Connection") -> list[ListedTool]:
    """Raises `ToolError`."""
    from mva_runtime.sources.mcp import client

    return await client.list_tools(connection)
