import json
import sqlite3
from contextlib import closing
from functools import partial

import pytest
from playwright.sync_api import expect

from studio.access import COMMAND_LINE
from studio.connections import service as connections
from studio.connections.details import describe
from studio.connections.tables import Kind
from tests.server.wire import client
from tests.studio.editor.support import Bench
from tests.support.browser import assert_accessible, run_async
from tests.support.studio import HTMX

STORE = """
CREATE TABLE Customer (CustomerId INTEGER PRIMARY KEY, Email TEXT, Address TEXT, SupportRepId INTEGER);
CREATE TABLE Invoice (InvoiceId INTEGER PRIMARY KEY, CustomerId INTEGER NOT NULL REFERENCES Customer, Total);
CREATE TABLE "<b>Odd</b>" (id INTEGER PRIMARY KEY);
INSERT INTO Customer VALUES (1, 'a@x.example', '1 Elm Street', 3), (2, 'b@x.example', '2 Oak Street', 4);
INSERT INTO Invoice VALUES (10, 1, 5), (20, 2, 7);
"""


def run(file, script):
    with closing(sqlite3.connect(file)) as database:
        database.executescript(script)


@pytest.fixture
def file(studio, workspace, tmp_path):
    run(file := tmp_path / "store.sqlite", STORE)
    with studio.store.write() as db:
        connections.provide(
            db, COMMAND_LINE, workspace.row, "store", describe(studio.store, Kind.SQL, str(file))
        )
    return file


@pytest.fixture
def screens(workspace, file):
    return f"{workspace.path}/import/database"


@pytest.fixture
def imported(editor, screens):
    assert (
        editor.post(screens, data={"connection": "store", "tables": ["Customer", "Invoice"]}).status_code
        == 303
    )


def ask(workspace, tool, arguments=None, role="viewer", **attributes):
    async def call():
        async with client(workspace.mcp_url, workspace.key(role, **attributes)) as agent:
            return (await agent.call_tool(tool, arguments or {})).content[0].text

    return run_async(call())


def test_a_support_lead_limits_rows_and_allows_one_change(page, workspace, screens):
    page.goto(screens)
    page.get_by_role("link", name="Choose store").click()
    page.get_by_role("button", name="Import 6 tools").wait_for()
    page.get_by_role("checkbox", name="<b>Odd</b>").uncheck()
    page.get_by_label("Only the rows where").select_option(label="Customer.SupportRepId")
    page.get_by_label("equals this attribute").press_sequentially("rep")
    page.get_by_text("customer.support_rep_id must equal the caller's rep").wait_for()
    assert_accessible(page)
    page.get_by_role("button", name="Import 4 tools").click()
    page.wait_for_url("**imported=*")

    page.goto(f"{screens}/tools?connection=store")
    assert_accessible(page)
    page.get_by_role("button", name="Add a tool to update Customer").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("address").check()
    assert_accessible(page)
    dialog.get_by_role("button", name="Add tool").click()
    page.get_by_text("Added update_customer. Agents get it now.").wait_for()

    [invoice] = json.loads(ask(workspace, "list_invoices", rep="3"))
    assert (invoice["invoice_id"], invoice["customer"]["email"]) == (10, "[REDACTED]")
    move = {"customer_id": 1, "address": "9 Ash Street"}
    assert "9 Ash Street" in ask(workspace, "update_customer", move, "admin", rep="3")
    assert "No Customer was found" in ask(workspace, "update_customer", move, "admin", rep="4")
    assert "no argument" in ask(workspace, "update_customer", {**move, "email": "x"}, "admin", rep="3")


def test_rows_are_limited_after_an_import(page, workspace, screens, imported):
    page.goto(f"{screens}/tools?connection=store")
    page.get_by_role("button", name="Limit rows to the caller").click()
    page.get_by_label("Only the rows where").select_option(label="Customer.SupportRepId")
    page.get_by_role("button", name="Limit rows", exact=True).click()
    page.get_by_text("Keys now need support_rep_id for Customer, Invoice.").wait_for()
    assert [row["invoice_id"] for row in json.loads(ask(workspace, "list_invoices", support_rep_id="4"))] == [
        20
    ]


def test_a_new_column_is_declared_after_a_confirmation(page, workspace, file, screens, imported):
    run(file, "ALTER TABLE Invoice ADD Channel TEXT DEFAULT 'web'")
    page.goto(f"{screens}/tools?connection=store")
    page.get_by_role("button", name="1 undeclared column").click()
    page.get_by_role("checkbox", name="Channel").check()
    page.get_by_role("button", name="Declare", exact=True).click()
    page.get_by_text("will newly see channel").wait_for()
    assert "web" not in ask(workspace, "list_invoices")
    page.get_by_role("button", name="Declare", exact=True).click()
    page.get_by_text("Declared.").wait_for()
    assert '"channel":"web"' in ask(workspace, "list_invoices")


def test_a_statement_is_tried_and_then_added(page, workspace, screens):
    page.goto(f"{screens}/statement?connection=store")
    page.get_by_label("Tool name").fill("big_invoices")
    page.get_by_label("Statement").fill("SELECT InvoiceId FROM Invoices WHERE Total >= :least")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#trial")).to_contain_text("no such table: Invoices")
    page.get_by_label("Statement").fill("SELECT InvoiceId FROM Invoice WHERE Total >= :least")
    page.get_by_label("Type of least").select_option("integer")
    page.get_by_label("Example for least").fill("1")
    page.get_by_role("button", name="Try it").click()
    page.get_by_role("cell", name="20").wait_for()
    assert_accessible(page)
    page.get_by_role("button", name="Add tool").click()
    page.wait_for_url("**imported=*")
    assert ask(workspace, "big_invoices", {"least": 6}) == '[{"invoice_id":20}]'


def test_a_statement_does_not_get_around_a_limit_unasked(editor, screens):
    limited = {"connection": "store", "tables": ["Invoice"], "column": '["Customer", "SupportRepId"]'}
    editor.post(screens, data=limited)
    statement = {"connection": "store", "name": "all", "text": "SELECT Total FROM invoice"}
    refusal = editor.post(f"{screens}/statement", data=statement, headers=HTMX)
    assert "for_everyone" in refusal.json()["fields"]
    assert editor.post(f"{screens}/statement", data={**statement, "for_everyone": "true"}).status_code == 303


@pytest.mark.parametrize(
    ("path", "data", "message"),
    [
        ("", {}, "Tick at least one"),
        ("", {"tables": ["Invoic"]}, "Did you mean Invoice?"),
        ("", {"tables": ["Invoice"]}, "already imported"),
        ("", {"tables": ["Invoice"], "connection": "other"}, "no connection other"),
        ("/limit", {"column": "1"}, "Choose a column"),
        ("/limit", {"column": '["Customer", "Email"]', "attribute": "role"}, "other than role"),
        ("/tools", {"operation": "update", "roles": ["admin"]}, "at least one field"),
        ("/tools", {"operation": "update", "roles": ["admin"], "fields": ["customer_id"]}, "guarded"),
        ("/tools", {"operation": "delete"}, "who may call it"),
        ("/tools", {"operation": "delete", "name": "get_invoice"}, "already a tool"),
        ("/columns", {}, "Tick the columns"),
        ("/statement", {"name": "wipe", "text": "DELETE FROM Invoice"}, "Only an action"),
        ("/statement", {"name": "none", "text": "SELECT 1 AS n WHERE 0"}, "at least one"),
    ],
)
def test_a_wrong_form_says_why_and_saves_nothing(editor, workspace, screens, imported, path, data, message):
    before = workspace.latest()
    data = {"connection": "store", "table": "Customer", "model": "Customer", **data}
    assert message in editor.post(screens + path, data=data, headers=HTMX).json()["message"]
    assert workspace.latest() == before


def test_a_database_that_is_gone_is_explained(editor, file, screens):
    file.unlink()
    assert "store cannot be read" in editor.get(f"{screens}?connection=store").text


def test_a_table_that_no_tenant_owns_starts_unticked(page, screens, file):
    run(file, "ALTER TABLE Customer ADD TenantId INTEGER")
    page.goto(f"{screens}?connection=store")
    expect(page.get_by_role("checkbox", name="Invoice")).to_be_checked()
    expect(page.get_by_role("checkbox", name="<b>Odd</b>")).not_to_be_checked()


def test_after_a_plain_import_the_workbench_limits_rows_and_adds_the_change(page, workspace, imported):
    bench = Bench(page, workspace).open("presenters/Customer")
    page.get_by_role("link", name="Limit rows to the caller").click()
    page.get_by_label("Only rows where").select_option("support_rep_id")
    page.get_by_label("equals the caller's attribute").fill("rep")
    bench.press("Limit rows")
    expect(bench.design).to_contain_text("Limited in the same way: Invoice")
    assert_accessible(page)
    bench.press("Undo", page)
    expect(bench.design).to_contain_text("every caller gets every row")
    page.get_by_label("Only rows where").select_option("support_rep_id")
    bench.press("Limit rows")
    page.get_by_label("Scope: value 1").fill("caller.rep")
    bench.press("Limit them too")
    expect(bench.design).to_contain_text("Limited in the same way: Invoice")
    bench.tab("Writable")
    page.get_by_label("Name of a new profile").fill("address")
    page.keyboard.press("Enter")
    page.get_by_label("Add to address").select_option("address")
    bench.press("Add a tool that writes address")
    expect(page.locator(".design-name")).to_have_value("update_customer_address")
    bench.save(confirm=True)

    assert [
        row["invoice_id"] for row in json.loads(ask(workspace, "list_invoices", rep="3").split("\n")[0])
    ] == [10]
    change = partial(ask, workspace, "update_customer_address", role="admin", rep="3")
    assert "9 New Road" in change({"customer_id": 1, "address": "9 New Road"})
    assert "No Customer was found" in change({"customer_id": 2, "address": "9 New Road"})
    assert "no argument" in change({"customer_id": 1, "email": "x@x.example"})


def test_a_later_limit_withdraws_the_choices_that_were_read_from_everyones_rows(
    editor, workspace, screens, file
):
    rows = ", ".join(f"({number}, {number % 2}, '{['Gold', 'Silver'][number % 2]}')" for number in range(60))
    run(
        file,
        f"CREATE TABLE Deal (id INTEGER PRIMARY KEY, rep INTEGER, tier TEXT); INSERT INTO Deal VALUES {rows}",
    )
    editor.post(screens, data={"connection": "store", "tables": ["Deal"]})
    assert workspace.latest().catalog.model("Deal").by_name["tier"].kind == "enum"

    editor.post(f"{screens}/limit", data={"connection": "store", "column": json.dumps(["Deal", "rep"])})

    assert workspace.latest().catalog.model("Deal").by_name["tier"].kind == "string"


def test_a_large_table_is_told_which_index_it_lacks(page, workspace, file, screens):
    numbers = "WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 10200)"
    run(file, f"{numbers} INSERT INTO Invoice SELECT i, 1, 5 FROM n")
    page.goto(f"{screens}?connection=store")
    page.get_by_label("Only the rows where").select_option(label="Customer.SupportRepId")
    page.get_by_text("this large table lacks an index to find a caller's rows").wait_for()
    page.get_by_role("button", name="Import 6 tools").click()
    page.wait_for_url("**imported=*")

    page.goto(f"{screens}/tools?connection=store")
    page.get_by_role("button", name="1 missing index").click()
    assert_accessible(page)
    run(file, page.get_by_role("dialog").locator("code").inner_text())
    page.reload()
    expect(page.get_by_text("Up to date")).to_have_count(3)
