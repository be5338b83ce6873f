"""Large tables are read in other ways than small ones. They give the same rows, and few others are read."""

import asyncio
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mva_runtime import Connection, Filter, Limit, Link, Model, Presenter, Query, Rule, fields
from mva_runtime.sources import sql
from mva_runtime.sources.sql import drafting
from mva_runtime.sources.sql.dialects import DIALECTS
from tests.sql.support import BY_ID, call, embedding, listed
from tests.support.databases import execute

ROWS = 30_000
TENANTS = {0: "bulk", 1: "rare", 2: "rare", 3: "RARE", 4: "late", 5: "empty"}
"""By client. Of the others, a tenth are `some`'s and the rest are `most`'s."""
CLIENTS = [
    {"id": n, "tenant": TENANTS.get(n, "most" if n % 10 else "some"), "rep": n % 2} for n in range(600)
]


def client_of(order):
    if order % 401 == 0:
        return 1 + order % 3
    if order % 97 == 0:
        return None
    if order > ROWS - 300:
        return 4
    return 0 if order % 3 == 0 else 6 + order % 593


ORDERS = [
    {
        "id": n,
        "client_id": client_of(n),
        "region": "north" if n % 5 else "south",
        "product": n % 211,
        "placed": None if n % 7 == 0 else n // 4,
        "cents": n * 37 % 1000,
    }
    for n in range(1, ROWS + 1)
]
LINES = [{"order_id": order["id"], "line": line} for order in ORDERS[::4] for line in (1, 2)]

CLIENT = Model(
    "Client",
    key="id",
    fields=[*BY_ID, fields.String("tenant", hidden=True), fields.Integer("rep")],
    scope={"tenant": "caller.tenant"},
    links=[Link("orders", "Order", table="orders", on={"id": "client_id"}, many=True)],
)
ORDER = Model(
    "Order",
    key="id",
    fields=[
        *BY_ID,
        fields.String("region"),
        *map(fields.Integer, ["client_id", "product", "placed", "cents"]),
    ],
    scope={"client.tenant": "caller.tenant"},
    links=[Link("client", "Client", table="clients", on={"client_id": "id"})],
)
LOCAL = replace(
    ORDER, name="Local", scope={"region": "caller.region", **ORDER.scope, "client.rep": "caller.rep"}
)
LINE = Model(
    "Line",
    fields=[fields.Integer("order_id"), fields.Integer("line")],
    scope={"order.client.tenant": "caller.tenant"},
    links=[Link("order", "Order", table="orders", on={"order_id": "id"})],
)
SHOWN = Presenter("Order", model="Order")
WITH_ORDERS = replace(
    embedding(Presenter("Client", model="Client"), "orders", SHOWN, many=True), limit=Limit(items=2)
)
LIST_ORDERS = Query(
    "orders",
    returns=SHOWN,
    source=sql.List("db", "orders"),
    sort=["id", "placed", "cents"],
    filters=[Filter("product"), Filter("client_id"), Filter("cents", "min")],
)
TOOLS = [
    LIST_ORDERS,
    replace(LIST_ORDERS, name="local", returns=Presenter("Local", model=LOCAL)),
    Query("lines", returns=Presenter("Line", model=LINE), source=sql.List("db", "order_lines")),
]


def toolset_over(database, clients=WITH_ORDERS):
    of_clients = Query("clients", returns=clients, source=sql.List("db", "clients"))
    return database.toolset(*TOOLS, of_clients, models=[CLIENT, ORDER])


@pytest.fixture
def shop(database):
    database.run(
        "CREATE TABLE clients (id INTEGER PRIMARY KEY, tenant VARCHAR(9), rep INTEGER)",
        "CREATE TABLE orders (id INTEGER PRIMARY KEY, client_id INTEGER, region VARCHAR(9), product INTEGER,"
        " placed INTEGER, cents INTEGER NOT NULL)",
        "CREATE TABLE order_lines (order_id INTEGER, line INTEGER, PRIMARY KEY (order_id, line))",
    )
    for table, rows in (("clients", CLIENTS), ("orders", ORDERS), ("order_lines", LINES)):
        database.insert(table, rows)
    indexed = ("client_id, id", "region", "product", "placed")
    database.run(*(f"CREATE INDEX i{n} ON orders ({columns})" for n, columns in enumerate(indexed)))
    database.run(database.pick(sqlite="SELECT 1", postgresql="ANALYZE", mysql="ANALYZE TABLE orders"))
    return database


@pytest.fixture
def work(database, monkeypatch):
    """A list that gets, for each call, about how many rows the database read."""
    dialect, amounts, ticks = DIALECTS[database.kind], [], []
    begin, end = dialect.begin, dialect.end

    def meter(self):
        if database.kind == "sqlite":  # It takes ten or more of its machine's steps to look at a row.
            self.driver.set_progress_handler(lambda: ticks.append(1), 10)
            return len(ticks)
        statement = database.pick(
            postgresql="SELECT oid, pg_stat_get_xact_tuples_returned(oid) FROM pg_class WHERE oid > 16383",
            mysql="SHOW SESSION STATUS LIKE 'Handler_read%%'",
        )
        return sum(int(count) for _, count in self.read(statement, ()))

    def begin_and_meter(self, *arguments, **options):
        begin(self, *arguments, **options)
        amounts.append(-meter(self))

    def meter_and_end(self, **options):
        amounts[-1] += meter(self)
        end(self, **options)

    monkeypatch.setattr(dialect, "begin", begin_and_meter)
    monkeypatch.setattr(dialect, "end", meter_and_end)
    return amounts


def owned(tenant):
    clients = {client["id"] for client in CLIENTS if client["tenant"] == tenant}
    return [order for order in ORDERS if order["client_id"] in clients]


def in_order(orders, sort):
    name, descending = sort.lstrip("-"), sort.startswith("-")
    ordered = sorted(orders, key=lambda order: (order[name] or 0, order["id"]), reverse=descending)
    return sorted(ordered, key=lambda order: order[name] is None)


async def first_pages(toolset, tool, arguments, caller):
    packets = [await call(toolset, tool, arguments, caller)]
    while packets[-1].cursor and len(packets) < 4:
        packets.append(await call(toolset, tool, {**arguments, "cursor": packets[-1].cursor}, caller))
    return packets


def test_pages_and_totals_are_the_callers_rows_in_order(shop):
    toolset = toolset_over(shop)

    @settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
    @given(
        tool=st.sampled_from(["orders", "orders", "local"]),
        tenant=st.sampled_from([*TENANTS.values(), "some", "most"]),
        sort=st.sampled_from(["id", "-id", "placed", "-placed", "cents", "-cents"]),
        limit=st.sampled_from([1, 7, 50]),
        equal=st.sampled_from([{}, {}, {"product": 9}, {"client_id": 0}, {"client_id": 2}]),
        least=st.sampled_from([0, 0, 500, 998]),
    )
    def check(tool, tenant, sort, limit, equal, least):
        wanted = [
            order for order in owned(tenant) if order.items() >= equal.items() and order["cents"] >= least
        ]
        if tool == "local":
            wanted = [order for order in wanted if order["region"] == "south" and order["client_id"] % 2 == 0]
        arguments = {"sort": sort, "limit": limit, "cents_min": least or None, **equal}
        caller = {"tenant": tenant, "region": "south", "rep": 0}
        packets = asyncio.run(first_pages(toolset, tool, arguments, caller))
        assert [row for packet in packets for row in packet.data] == in_order(wanted, sort)[: 4 * limit]
        if len(wanted) > limit:
            assert f"of {len(wanted) if len(wanted) <= 1000 else 'at least 1000'} shown" in packets[0].text

    check()


async def test_a_scope_two_links_long_over_a_composite_key(shop):
    toolset = toolset_over(shop)
    for tenant in ("rare", "late", "some", "empty"):
        orders = {order["id"] for order in owned(tenant)}
        wanted = [line for line in LINES if line["order_id"] in orders]
        packets = await first_pages(toolset, "lines", {}, {"tenant": tenant})
        assert [row for packet in packets for row in packet.data] == wanted[:200]


async def test_a_page_reads_a_small_part_of_the_table_whoever_asks(shop, work):
    toolset = toolset_over(shop)
    asked = [("orders", tenant) for tenant in ("rare", "late", "empty", "bulk", "some", "most")]
    for tool, tenant in [*asked, ("lines", "rare"), ("lines", "empty"), ("clients", "bulk")]:
        for _ in range(2):  # The first call learns the tables.
            await call(toolset, tool, caller={"tenant": tenant})
        assert 0 < work[-1] < ROWS / 3, (tool, tenant)


async def test_a_long_embed_is_counted_to_the_end_only_for_guidance(shop):
    toolset = toolset_over(shop)
    for tenant, rest in [("bulk", "at least 100"), ("RARE", f"+{len(owned('RARE')) - 2}")]:
        shown = await listed(toolset, "clients", caller={"tenant": tenant}, field="orders")
        assert shown == [[*owned(tenant)[:2], f"…[{rest} more]"]]

    caller, total = {"tenant": "bulk"}, len(owned("bulk"))
    counting = toolset_over(shop, replace(WITH_ORDERS, rules=[Rule("It has {count(row.orders)} orders.")]))
    live = await call(counting, "clients", caller=caller)
    assert f"…[+{total - 2} more]" in live.text
    assert f"It has {total} orders." in live.text
    before_the_edit = await toolset.snapshot("clients", caller=caller)
    assert (await counting.call("clients", caller=caller, snapshot=before_the_edit)).text == live.text


async def test_crowded_embeds_leave_out_the_rows_of_others(shop):
    orders = replace(ORDER, scope={"region": "caller.region"})
    toolset = shop.toolset(
        Query("clients", returns=WITH_ORDERS, source=sql.List("db", "clients")),
        models=[replace(CLIENT, scope={}), orders],
    )
    for client in (await call(toolset, "clients", caller={"region": "south"})).data:
        own = [order for order in ORDERS if (order["client_id"], order["region"]) == (client["id"], "south")]
        rest = "at least 100" if len(own) > 102 else f"+{len(own) - 2}"
        assert client["orders"] == own[:2] + [f"…[{rest} more]"] * (len(own) > 2)


@pytest.mark.parametrize("key", ["code VARCHAR(9)", "code VARCHAR(9) UNIQUE", "code VARCHAR(9) PRIMARY KEY"])
@pytest.mark.parametrize("kind", ["INTEGER", "VARCHAR(9)"])
async def test_any_key_and_a_link_between_unlike_columns(database, key, kind):
    database.run(
        "CREATE TABLE clients (id INTEGER PRIMARY KEY, tenant VARCHAR(9), rep INTEGER)",
        f"CREATE TABLE notes ({key}, client_id {kind})",
        "CREATE INDEX by_client ON notes (client_id)",
    )
    database.insert("clients", CLIENTS[:26])
    notes = [
        {"code": f"n{n:05}", "client_id": str(1 if n % 1000 == 0 else 6 + n % 20)} for n in range(10_500)
    ]
    database.insert("notes", notes)
    members = [fields.String("code"), fields.Integer("client_id")]
    note = Model("Note", fields=members, scope=ORDER.scope, links=ORDER.links)
    tool = Query("notes", returns=Presenter("Note", model=note), source=sql.List("db", "notes"))
    toolset = database.toolset(tool, models=[replace(CLIENT, links=[])])
    codes = await listed(toolset, "notes", {"limit": 4}, {"tenant": "rare"}, field="code")
    assert codes == [note["code"] for note in notes[::1000]]


async def test_composite_links_through_a_small_table_with_no_index(database, work):
    database.run(
        "CREATE TABLE clients (id INTEGER PRIMARY KEY, tenant VARCHAR(9), rep INTEGER)",
        "CREATE TABLE boxes (aisle INTEGER, slot INTEGER, client_id INTEGER, PRIMARY KEY (aisle, slot))",
        "CREATE TABLE parts (id INTEGER PRIMARY KEY, aisle INTEGER, slot INTEGER)",
        "CREATE INDEX by_box ON parts (slot, aisle, id)",
        "INSERT INTO boxes VALUES (1, 1, 0), (1, 2, 1), (2, 1, 2), (2, 2, 0)",
    )
    database.insert("clients", CLIENTS)
    parts = [{"id": n, "aisle": 1 + n % 2, "slot": 1 + n % 2} for n in range(ROWS)]
    rare = [{"id": ROWS + n, "aisle": 1 + n % 2, "slot": 2 - n % 2} for n in range(5)]
    database.insert("parts", parts + rare)
    place, same_place = [*map(fields.Integer, ["aisle", "slot"])], {"aisle": "aisle", "slot": "slot"}
    box = Model(
        "Box",
        fields=[*place, fields.Integer("client_id")],
        scope=ORDER.scope,
        links=[*ORDER.links, Link("parts", "Part", table="parts", on=same_place, many=True)],
    )
    part = Model(
        "Part",
        fields=[*BY_ID, *place],
        scope={"box.client.tenant": "caller.tenant"},
        links=[Link("box", "Box", table="boxes", on=same_place)],
    )
    shown = Presenter("Part", model=part)
    boxes = replace(embedding(Presenter("Box", model=box), "parts", shown, many=True), limit=Limit(items=1))
    toolset = database.toolset(
        Query("parts", returns=shown, source=sql.List("db", "parts")),
        Query("boxes", returns=boxes, source=sql.List("db", "boxes")),
        models=[replace(CLIENT, links=[])],
    )
    assert await listed(toolset, "parts", {"limit": 2}, {"tenant": "rare"}) == rare
    assert work[-1] < ROWS / 3
    embedded = await listed(toolset, "boxes", caller={"tenant": "bulk"}, field="parts")
    assert embedded == [[first, "…[at least 100 more]"] for first in parts[:2]]
    assert work[-1] < ROWS / 3


def test_the_indexes_that_are_advised_can_be_created_and_are_enough(shop):
    def advice(catalog):
        with drafting.survey(Connection(shop.url)) as survey:
            found = drafting.missing_indexes(survey, catalog, drafting.served_tables(catalog, "db"))
        return [index for indexes in found for index in indexes]

    shop.run(shop.pick(sqlite="DROP INDEX i0", postgresql="DROP INDEX i0", mysql="DROP INDEX i0 ON orders"))
    clients = Query("clients", returns=WITH_ORDERS, source=sql.List("db", "clients"))
    for order, purpose in [
        (replace(ORDER, scope={}), "embed its rows as orders"),
        (ORDER, "find a caller's rows"),
    ]:
        catalog = shop.toolset(clients, models=[CLIENT, order]).catalog
        [index] = advice(catalog)
        assert index.purpose == purpose
    execute(shop.url, index.statement)
    assert advice(catalog) == []


async def test_a_scope_that_leads_to_a_table_with_no_index_is_left_to_the_planner(shop, work):
    # Stored last, ours make a search for each row costly. SQLite's planner has no other way.
    stored = shop.pick(sqlite="id", postgresql="id DESC", mysql="id DESC")
    shop.run(f"CREATE TABLE copies AS SELECT * FROM clients ORDER BY {stored}")
    order = replace(ORDER, links=[replace(ORDER.links[0], table="copies")])
    clients = Query("clients", returns=WITH_ORDERS, source=sql.List("db", "clients"))
    toolset = shop.toolset(clients, models=[CLIENT, order])
    [orders] = await listed(toolset, "clients", caller={"tenant": "late"}, field="orders")
    assert orders[:2] == owned("late")[:2]
    assert work[-1] < ROWS
