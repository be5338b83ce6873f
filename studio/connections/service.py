"""Creating, changing, granting and removing connections."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from inflection import parameterize
from sqlmodel import col, select

from studio import changes
from studio.access import Actor, Permission
from studio.connections import copies, grants
from studio.connections.details import Details
from studio.connections.sealing import seal, unseal
from studio.connections.tables import Connection, Grant
from studio.db import Db
from studio.errors import Conflict, Invalid, NotFound
from studio.workspaces import audit, revisions
from studio.workspaces.tables import Workspace

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,63}")


@dataclass(frozen=True)
class Use:
    """A workspace that was granted a connection."""

    workspace: Workspace
    name: str
    tools: Sequence[str]
    """Those that need it, in the served or the latest revision."""


def everything(db: Db) -> Sequence[Connection]:
    return db.exec(select(Connection).order_by(col(Connection.name))).all()


def get(db: Db, name: str) -> Connection:
    known = {connection.name: connection for connection in everything(db)}
    if name not in known:
        choices = f" Choose from: {', '.join(known)}." if known else ""
        raise NotFound(f"There is no connection {name}.{choices}")
    return known[name]


def uses(db: Db, connection: Connection) -> list[Use]:
    query = select(Workspace, Grant.name).join(Grant).where(Grant.connection_id == connection.id)
    found = db.exec(query.order_by(col(Workspace.slug), col(Grant.name))).all()
    return [Use(workspace, name, _tools_over(db, workspace, name)) for workspace, name in found]


def unmet(db: Db) -> list[Use]:
    """The names that definitions use with no grant behind them, as after loading a dump."""
    return [
        Use(workspace, name, _tools_over(db, workspace, name))
        for workspace in db.exec(select(Workspace).order_by(col(Workspace.slug))).all()
        for name in grants.missing(db, workspace, revisions.catalog_of(revisions.get(db, workspace)))
    ]


def create(db: Db, actor: Actor, name: str, details: Details) -> Connection:
    actor.require(Permission.MANAGE_CONNECTIONS)
    name = _checked(name, "name")
    if any(other.name == name for other in everything(db)):
        raise Invalid.at("name", f"There is already a connection {name}.")
    connection = Connection(name=name, **_columns(db, details))
    db.add(connection)
    db.flush()
    audit.record(
        db, actor, None, "connection.created", f"Created the connection {name} to {details.address}."
    )
    return connection


def change(db: Db, actor: Actor, name: str, details: Details) -> str:
    """Returns what to tell the person."""
    actor.require(Permission.MANAGE_CONNECTIONS)
    connection = get(db, name)
    lost_secret = (connection.sealed or connection.secret_variable) and not details.has_secret
    copy = sole_copy(db, connection)
    connection.sqlmodel_update(_columns(db, details))
    audit.record(
        db, actor, None, "connection.changed", f"Changed the connection {name} to {details.address}."
    )
    for use in uses(db, connection):
        audit.record(db, actor, use.workspace, "connection.changed", f"Changed the connection {use.name}.")
    changes.announce(db)
    said = f"Changed {name}." + (" Its secret was cleared." if lost_secret else "")
    if copy and copy != sole_copy(db, connection):  # Agents may have written to it, so it is not deleted.
        said += f" Nothing uses {copy} any more. Delete it if you do not need its rows."
    return said


def remove(db: Db, actor: Actor, name: str, *, force: bool = False) -> None:
    """Without `force`, refused while a tool needs it or if the studio's copy of a database would go too."""
    actor.require(Permission.MANAGE_CONNECTIONS)
    connection = get(db, name)
    _withdraw(db, actor, uses(db, connection), force=force)
    if copy := sole_copy(db, connection):
        if not force:
            raise Conflict(f"This also deletes the studio's copy, {copy}. Add --force to go on.")
        db.after_commit.append(lambda _store: copies.delete(copy))
    db.flush()
    db.delete(connection)
    audit.record(db, actor, None, "connection.removed", f"Removed the connection {name}.")


def sole_copy(db: Db, connection: Connection) -> Path | None:
    """The upload or example that only this connection reaches."""
    is_shared = sum(other.address == connection.address for other in everything(db)) > 1
    file = copies.at(db.store.settings, connection.address)
    return file if file and copies.was_made_here(file) and not is_shared else None


def grant(db: Db, actor: Actor, name: str, workspace: Workspace, known_as: str = "") -> str:
    """Returns what the workspace's definitions call it: `known_as`, or else its own name."""
    actor.require(Permission.MANAGE_CONNECTIONS)
    connection = get(db, name)
    known_as = _checked(known_as.strip() or name, "known_as")
    if existing := db.get(Grant, (workspace.id, known_as)):
        if existing.connection_id == connection.id:
            return known_as
        other = db.get_one(Connection, existing.connection_id).name
        raise Invalid.at(
            "known_as",
            f"In {workspace.slug}, {known_as} already means the connection {other}. "
            "Revoke that, or choose another name.",
        )
    db.add(Grant(workspace_id=workspace.id, name=known_as, connection_id=connection.id))
    audit.record(db, actor, workspace, "connection.granted", f"Granted the connection {name} as {known_as}.")
    changes.announce(db)
    return known_as


def revoke(db: Db, actor: Actor, name: str, workspace: Workspace, *, force: bool = False) -> None:
    actor.require(Permission.MANAGE_CONNECTIONS)
    held = [use for use in uses(db, get(db, name)) if use.workspace.id == workspace.id]
    if not held:
        raise NotFound(f"{name} is not granted to {workspace.slug}.")
    _withdraw(db, actor, held, force=force)


def provide(db: Db, actor: Actor, workspace: Workspace, name: str, details: Details) -> str:
    """Create and grant in one step, unless it is granted already. Returns the name for definitions."""
    actor.require(Permission.MANAGE_CONNECTIONS)
    known_as = name_for(db, workspace, name, details)
    if db.get(Grant, (workspace.id, known_as)) is None:
        attach(db, actor, workspace, known_as, details)
    return known_as


def attach(db: Db, actor: Actor, workspace: Workspace, name: str, details: Details) -> str:
    """A new connection that the workspace knows by this name. Returns its own, which differs if taken."""
    name = _checked(name, "name")
    if db.get(Grant, (workspace.id, name)):
        raise Invalid.at("name", f"{workspace.name} already has a connection {name}.")
    taken = {connection.name for connection in everything(db)}
    own_name = _free(f"{workspace.slug}-{name[:40]}" if name in taken else name, taken)
    create(db, actor, own_name, details)
    grant(db, actor, own_name, workspace, name)
    return own_name


def name_for(db: Db, workspace: Workspace | None, wanted: str, details: Details) -> str:
    """The name that `provide` would return. None is a workspace that is yet to be made."""
    granted = grants.of_workspace(db, workspace) if workspace else []
    for candidate in granted:
        if _serves(db, candidate.connection, details):
            return candidate.name
    tidy = parameterize(wanted, "_").lstrip("0123456789_-")[:40].rstrip("_-") or details.kind.value
    return _free(tidy, {candidate.name for candidate in granted})


def _serves(db: Db, connection: Connection, details: Details) -> bool:
    if (connection.kind, connection.address) != (details.kind, details.address):
        return False
    held = unseal(db.store.secret, connection.address, connection.sealed), connection.secret_variable
    return not details.has_secret or held == (details.secrets, details.secret_variable)


def _withdraw(db: Db, actor: Actor, held: Sequence[Use], *, force: bool) -> None:
    needs = [f"{', '.join(use.tools)} in {use.workspace.slug}" for use in held if use.tools]
    if needs and not force:
        raise Conflict(f"These tools need it: {'; '.join(needs)}. Add --force to go on without them.")
    for use in held:
        db.delete(db.get_one(Grant, (use.workspace.id, use.name)))
        audit.record(db, actor, use.workspace, "connection.revoked", f"Revoked the connection {use.name}.")
    changes.announce(db)


def _tools_over(db: Db, workspace: Workspace, name: str) -> list[str]:
    numbers = {workspace.served, workspace.latest}
    catalogs = [revisions.catalog_of(revisions.get(db, workspace, number)) for number in numbers]
    tools = (tool for catalog in catalogs for tool in catalog.tools)
    return sorted({tool.name for tool in tools if tool.source and tool.source.connection_name == name})


def _columns(db: Db, details: Details) -> dict[str, Any]:
    return {
        "kind": details.kind,
        "address": details.address,
        "sealed": seal(db.store.secret, details.address, details.secrets),
        "secret_variable": details.secret_variable,
        "auth": details.auth,
        "header": details.header,
    }


def _checked(name: str, field: str) -> str:
    if not _NAME.fullmatch(name := name.strip()):
        raise Invalid.at(
            field, "A name has up to 64 letters, digits, dots, - or _, and starts with a letter."
        )
    return name


def _free(name: str, taken: Container[str]) -> str:
    candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
