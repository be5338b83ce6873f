"""What a tool reads: its model, and below it the links that its presenter embeds."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec

from mva_runtime.definitions.model import Link, Model
from mva_runtime.page import CutList
from mva_runtime.paths import Path
from mva_runtime.shape import Node
from mva_runtime.values import SCALARS

if TYPE_CHECKING:
    from mva_runtime.calling.signature import Signature

Row = dict[str, Any]

MOST_CHILDREN = 500
"""Loaded for each parent where guidance may sum over more rows than are shown."""
_MOST_COUNTED_UNSHOWN = 100


@dataclass(eq=False)
class Branch:
    model: Model
    link: Link | None = None
    """How its parent leads to it."""
    raw_name: str = ""
    """Where its parent's row holds it."""
    most_rows: int = MOST_CHILDREN
    """For each parent."""
    cap: int | None = None
    """Where counting a parent's rows stops, if their table is large. There is none if guidance reads them."""
    is_shown: bool = True
    """False for what a snapshot loads only in case it is needed."""
    columns: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    """The columns that are read as JSON."""
    children: list["Branch"] = field(default_factory=list)

    def __post_init__(self) -> None:
        for member in self.model.fields:
            is_document = member.kind not in SCALARS or len(member.raw_path) > 1
            self.read(member.raw_path[0], is_document=is_document)

    @property
    def is_spare_list(self) -> bool:
        return not self.is_shown and self.link is not None and self.link.many

    def read(self, column: str, *, is_document: bool) -> None:
        if column not in self.columns:
            self.columns.append(column)
        if is_document and column not in self.documents:
            self.documents.append(column)

    def follow(self, links: Sequence[Link], signature: "Signature") -> None:
        """Add the branches along a chain of links, where they are not there yet."""
        if links:
            link = links[0]
            child = next((child for child in self.children if child.raw_name == link.name), None)
            if child is None:
                child = Branch(signature.names.model(link.model), link, link.name, is_shown=False)
                self.children.append(child)
            child.follow(links[1:], signature)


def link_for(parent: Node, embed: Node) -> Link | None:
    """An embed with no link of its name is read from a JSON column instead."""
    assert parent.model
    return next((link for link in parent.model.links if link.name == embed.field.name), None)


def embeds_of(node: Node) -> list[Node]:
    return [child for child in node.children.values() if child.presenter]


def shown_branches(signature: "Signature") -> Branch:
    assert signature.model
    if signature.plan is None:
        return Branch(signature.model)
    reads = {path for slots in signature.plan.slots for path in slots.reads}
    return _grow(signature.plan.shape, reads)


def snapshot_branches(signature: "Signature") -> Branch:
    """With the model's other links, which an edit may embed, and those that tell whose a row is."""
    root = shown_branches(signature)
    for link in root.model.links:
        root.follow([link], signature)
    waiting = [root]
    while waiting:
        branch = waiting.pop()
        branch.most_rows, branch.cap = max(branch.most_rows, MOST_CHILDREN), None
        waiting += [child for child in branch.children if child.is_shown or branch is root]
        for rule in signature.scopes[branch.model.name].rules:
            branch.follow(rule.links, signature)
    return root


def _grow(node: Node, reads: set[Path], link: Link | None = None) -> Branch:
    assert node.model
    assert node.presenter
    own = {path for path in reads if path[: len(node.path)] == node.path}
    most_rows = max(node.caps.items, MOST_CHILDREN if own - {node.path} else 0)
    cap = None if own else most_rows + _MOST_COUNTED_UNSHOWN
    branch = Branch(node.model, link, node.field.raw_path[0], most_rows, cap)
    if node.path and (node.presenter.rules or node.presenter.ui or node.presenter.suggest):
        reads = reads | {inner.path for inner in node.descendants()}
    for embed in embeds_of(node):
        if link := link_for(node, embed):
            branch.children.append(_grow(embed, reads, link))
        else:
            branch.read(embed.field.raw_path[0], is_document=True)
    return branch


def first_of(rows: list[Row], total: int, cap: int | None) -> list[Row]:
    """A parent's list, of which `rows` are the start."""
    if cap is not None and total > cap:
        return CutList(rows, cap, is_capped=True)
    return CutList(rows, total) if total > len(rows) else rows


def column_of(model: Model, field_name: str) -> str:
    return model.by_name[field_name].raw_path[0]


def by_column(model: Model, values: Mapping[str, Any]) -> Row:
    return {column_of(model, name): value for name, value in values.items()}


def parse_documents(row: Row, columns: Iterable[str]) -> None:
    """Text that is not JSON stays as it is, and the presenter reports it as a value of the wrong type."""
    for column in columns:
        if isinstance(row.get(column), str | bytes):
            with suppress(ValueError, RecursionError):
                row[column] = msgspec.json.decode(row[column])
