"""Clients, orders, invoices and their lines, shared out unevenly between tenants."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

import sqlalchemy as sa

from mva_runtime import Catalog, Embed, Limit, Link, Model, Presenter, Query, fields
from mva_runtime.sources import sql

EVERYONE = "others"
_LINES_OF_AN_INVOICE = 4
_ROWS_AT_A_TIME = 20_000


@dataclass(frozen=True)
class Share:
    title: str
    tenant: str
    clients: int
    part: float
    """Of the rows that were added after it joined."""
    joined: float = 0


SHARES = [
    Share("30%, with 10,000 clients", "large", 10_000, 0.3),
    Share("20%, all one client's", "single", 1, 0.2),
    Share("5%", "medium", 2000, 0.05),
    Share("1%", "small", 400, 0.01),
    Share("0.1%", "tiny", 40, 0.001),
    Share("0.01%", "least", 4, 0.0001),
    Share("2%, all in the newest fifth", "late", 800, 0.1, joined=0.8),
]


@contextmanager
def shop(db: sa.Connection, rows: int) -> Iterator[Catalog]:
    """Orders and lines have so many rows each. The tables get new names, and are dropped afterwards."""
    shares, prefix, schema = SHARES if rows > 1000 else [], f"shop_{secrets.token_hex(3)}_", sa.MetaData()
    owners = [share.tenant for share in shares for _ in range(share.clients)] + [EVERYONE] * (rows // 50)
    clients_of: dict[str, list[int]] = {}
    for client, owner in enumerate(owners):
        clients_of.setdefault(owner, []).append(client)
    random = Random(0)

    def sold(count: int) -> Iterator[tuple[int, str]]:
        for number in range(count):
            parts = [share.part * (number >= share.joined * count) for share in shares]
            [owner] = random.choices(list(clients_of), [*parts, 1 - sum(parts)])
            yield random.choice(clients_of[owner]), owner

    def fill(name: str, values: Iterator[tuple[int, str]]) -> None:
        table = sa.Table(
            prefix + name,
            schema,
            sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
            sa.Column("parent_id", sa.Integer),
            sa.Column("owner", sa.String(10)),
            sa.Column("memo", sa.String(60)),
        )
        table.create(db)
        records: Iterator[dict[str, Any]] = (
            {"id": number, "parent_id": parent, "owner": owner, "memo": f"Maintenance, visit {number}"}
            for number, (parent, owner) in enumerate(values)
        )
        while some := list(islice(records, _ROWS_AT_A_TIME)):
            db.execute(table.insert(), some)
            db.commit()
        for column in (table.c.parent_id, table.c.owner):  # As the studio advises.
            sa.Index(f"{table.name}_{column.name}", column, table.c.id).create(db)
        analyze = {"postgresql": "VACUUM ANALYZE", "sqlite": "ANALYZE"}.get(db.engine.name, "ANALYZE TABLE")
        with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as outside:
            db.commit()
            outside.exec_driver_sql(f"{analyze} {table.name}")

    try:
        invoices = list(sold(rows // _LINES_OF_AN_INVOICE))
        fill("clients", ((0, owner) for owner in owners))
        fill("orders", sold(rows))
        fill("invoices", iter(invoices))
        fill(
            "lines",
            ((n, owner) for n, (_, owner) in enumerate(invoices) for _ in range(_LINES_OF_AN_INVOICE)),
        )
        yield _catalog(prefix)
    finally:
        db.rollback()
        schema.drop_all(db)
        db.commit()


def _catalog(prefix: str) -> Catalog:
    """Every row names its owner, so that answers can be checked."""

    def model(name: str, path: str, *links: Link) -> Model:
        members = [*map(fields.Integer, ["id", "parent_id"]), *map(fields.String, ["owner", "memo"])]
        return Model(name, key="id", fields=members, scope={path: "caller.tenant"}, links=links)

    def parent(name: str, table: str) -> Link:
        return Link("parent", name, table=prefix + table, on={"parent_id": "id"})

    def listing(name: str, shown: Presenter, table: str) -> Query:
        return Query(name, returns=shown, source=sql.List("db", prefix + table))

    client = model(
        "Client", "owner", Link("orders", "Order", table=prefix + "orders", on={"id": "parent_id"}, many=True)
    )
    orders = Presenter("Order", model=model("Order", "parent.owner", parent("Client", "clients")))
    lines = Presenter("Line", model=model("Line", "parent.parent.owner", parent("Order", "invoices")))
    clients = Presenter("Client", model=client, embed=[Embed("orders", orders, many=True)], limit=Limit(20))
    tools = [
        listing("own_column", Presenter("Owned", model=model("Owned", "owner")), "orders"),
        listing("one_link", orders, "orders"),
        listing("two_links", lines, "lines"),
        listing("embeds", clients, "clients"),
    ]
    return Catalog("shop", tools=tools)
