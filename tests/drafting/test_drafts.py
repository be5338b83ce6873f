import asyncio
import json
from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mva_runtime import Catalog, Toolset, fields
from mva_runtime.drafting import EntityName, draft_entity, draft_samples, infer_fields, merge, propose_filters
from mva_runtime.files import RowSet

INVOICES = [
    {
        "id": f"INV-{number}",
        "amount_cents": 1000 * number,
        "status": ["paid", "overdue"][number % 2],
        "created": 1_700_000_000 + number,
        "client": {"name": "Acme", "email": "ada@example.com", "apiKey": "hunter2"},
    }
    for number in range(1, 5)
]


def drafted(rows, name="invoices"):
    return draft_samples([RowSet(name, rows)])


def call(draft, tool, arguments=None, **caller):
    catalog, draft = merge(Catalog("shop"), draft)
    toolset = Toolset(catalog, samples=draft.samples)
    return asyncio.run(toolset.call(tool, arguments or {}, caller={"role": "viewer"} | caller))


def test_a_viewer_gets_a_safe_packet_with_the_certain_rules():
    assert call(drafted(INVOICES), "get_invoice", {"id": "INV-1"}).text == (
        '{"id":"INV-1","amount_cents":1000,"status":"overdue","created":1700000001,'
        '"client":{"name":"Acme","email":"[REDACTED]"}}\n'
        "[DOMAIN RULES]\n"
        "- amount_cents is in cents: 45000 means 450.00.\n"
        "- created is in Unix time: seconds since 1970-01-01 UTC."
    )


def test_an_admin_sees_personal_data_but_no_secret():
    packet = call(drafted(INVOICES), "get_invoice", {"id": "INV-1"}, role="admin")
    assert packet.data["client"] == {"name": "Acme", "email": "ada@example.com"}


def test_the_notes_say_what_was_decided():
    assert list(drafted(INVOICES * 2).notes) == [
        "Hidden, as likely secrets: client.apiKey.",
        "Masked for all but admins, as likely personal data: client.email.",
        "No visible field identifies each row, so there is no get_invoice tool.",
    ]


def test_the_proposed_filters_and_sorts_work():
    arguments = {"status": "paid", "amount_cents_min": 1, "sort": "-created"}
    assert [row["id"] for row in call(drafted(INVOICES), "list_invoices", arguments).data] == [
        "INV-4",
        "INV-2",
    ]


@pytest.mark.parametrize(
    "value",
    [
        [{"deep": [[{"Password": "MARK"}]]}],
        ["plain", "MARK@example.com"],
        {"1001": {"phone": "MARK"}, "1002": {"phone": "MARK"}},
        {"1001": "a", "1002": "b", "api_key": "MARK"},
        {"MARK@example.com": {"visits": 3}},
        [{"name": "Authorization", "value": "MARK"}],
        {"address": {"line1": "MARK"}},
        ["plain", {"secret": "MARK"}],
    ],
)
def test_nothing_sensitive_reaches_a_viewer_or_the_definitions(value):
    draft = drafted([{"id": 1, "extra": value}, {"id": 2, "extra": "text"}])
    packet = call(draft, "list_invoices")
    assert len(packet.data) == 2
    assert "MARK" not in packet.text + repr(draft)


def test_a_masked_field_is_no_enum_key_or_filter():
    rows = [{"email": f"a{n}@example.com", "diagnosis": ["flu", "gout"][n % 2]} for n in range(40)]
    draft = drafted(rows, "patients")
    (tool,) = draft.tools
    assert (tool.filters, tool.sort) == ((), ())
    assert "gout" not in repr(draft)


@pytest.mark.parametrize("tenant", [lambda name: {"TenantID": name}, lambda name: {"tenant": {"id": name}}])
def test_a_tenant_column_scopes_the_rows(tenant):
    rows = [{"id": n, "project": f"of {name}", **tenant(name)} for name in "ab" for n in range(20)]
    draft = drafted(rows)
    assert call(draft, "get_invoice", {"id": 1}, tenant="b").data["project"] == "of b"
    assert "of a" not in call(draft, "list_invoices", tenant="b").text + repr(draft)
    assert call(draft, "list_invoices").is_error
    assert draft.notes[0].startswith("Scoped by tenant_id")


def test_rows_of_no_tenant_are_noted():
    notes = drafted([{"id": 1, "org_id": "a"}, {"id": 2, "org_id": None}]).notes
    assert notes[-1] == "Rows with no org_id (1) reach no caller."


def test_a_name_beside_an_email_is_masked_if_it_reads_like_a_persons():
    (presenter,) = drafted([{"name": "Ada Lovelace", "email": "ada@example.com"}], "export").presenters
    assert [mask.path for mask in presenter.redact] == ["name", "email"]


def test_a_reference_is_no_key_just_because_few_rows_differ():
    assert drafted([{"total": 5, "customer_id": 1}, {"total": 6, "customer_id": 2}]).models[0].key == ()


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1, 2**70], "integer"),
        ([1, 2.5], "number"),
        (["12.50", "3"], "decimal"),
        (["007", "12"], "string"),
        ([True, 1], "string"),
        (["2024-01-31"], "date"),
        (["2024-02-30"], "string"),
        (["2024-01-31T09:30:00Z", "2024-01-31 09:30"], "timestamp"),
        (["red", "green"] * 10, "enum"),
        (["red", "green"] * 2, "string"),
        ([{"2024-01": 1}, {"2024-02": 2}], "map"),
        ([{"a": 1}, {"b": 2}], "object"),
    ],
)
def test_kinds(values, kind):
    assert [field.kind for field in infer_fields([{"x": value} for value in values])] == [kind]


def test_mixed_shapes_and_odd_keys_all_arrive():
    rows = [{"Body Mass (g)": 1, "+1": 2, "a.b": "x"}, {"Body Mass (g)": 3, "+1": 4, "a.b": {"c": 5}}]
    assert call(drafted(rows), "list_invoices").data == [
        {"body_mass_g": 1, "plus_1": 2, "a_b": "x"},
        {"body_mass_g": 3, "plus_1": 4, "a_b_object": {"c": 5}},
    ]


def test_a_huge_row_is_capped_to_fit():
    rows = [{"id": 1, "pages": [{"lines": ["word " * 500] * 30}] * 30}]
    assert call(drafted(rows), "get_invoice", {"id": 1}).data["id"] == 1


@pytest.mark.parametrize(
    ("name", "singular", "plural"),
    [
        ("github_issues", "github_issue", "github_issues"),
        ("InvoiceLine", "invoice_line", "invoice_lines"),
        ("People", "person", "people"),
        ("order statuses", "order_status", "order_statuses"),
        ("address", "address", "addresses"),
        ("penguins_raw", "penguin", "penguins_raw"),
        ("billing.credit_balance_transaction", "credit_balance_transaction", "credit_balance_transactions"),
        ("staff", "staff", "staff"),
        ("!!", "record", "records"),
    ],
)
def test_entity_names(name, singular, plural):
    assert EntityName.of(name) == EntityName(singular, plural)


def test_fields_from_a_schema_need_no_rows():
    declared = [
        fields.Integer("Id"),
        fields.String("PasswordHash"),
        fields.Enum("Status", values=["new", "old"]),
    ]
    entity = draft_entity("users", declared, key=["Id"])
    assert [field.name for field in entity.open_fields] == ["Id", "Status"]
    assert [wish.field for wish in propose_filters(entity)[0]] == ["Status"]


def test_importing_the_same_rows_again_changes_nothing():
    catalog, first = merge(Catalog("shop"), drafted(INVOICES))
    again, second = merge(catalog, drafted(INVOICES), first.samples)
    assert again == catalog
    assert second.notes[-1] == "All of this was already there, so nothing changed."


def test_a_clash_leaves_edits_and_rows_alone():
    first = drafted(INVOICES)
    edited = replace(first, presenters=[replace(first.presenters[0], format="table")])
    catalog, _ = merge(Catalog("shop"), edited)
    merged, second = merge(catalog, drafted(INVOICES[:3]), first.samples)
    assert merged.tools[:2] == catalog.tools
    assert merged.presenters[0].format == "table"
    assert [(tool.name, tool.returns, tool.source.sample_name) for tool in merged.tools[2:]] == [
        ("list_invoices_2", "Invoice_2", "invoices_2"),
        ("get_invoice_2", "Invoice_2", "invoices_2"),
    ]
    assert second.samples == {"invoices_2": INVOICES[:3]}


keys = st.sampled_from(
    [
        "id",
        "ID",
        "status",
        "email",
        "token",
        "sort",
        "cursor",
        "a.b",
        "*",
        "2024",
        "name",
        "created",
        "{x}",
        "",
    ]
) | st.text(max_size=3)
singles = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=5)
    | st.sampled_from(["2024-01-31", "2024-01-31T09:30:00Z", "1.50", "open", "a@example.com", 1_700_000_000])
)
values = st.recursive(
    singles,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(max_size=8), st.lists(st.dictionaries(keys, values, max_size=4), min_size=1, max_size=5))
def test_any_rows_draft_to_a_valid_catalog_that_withholds_none(name, rows):
    assume(infer_fields(rows))
    draft = drafted(rows, name)
    catalog, _ = merge(Catalog("shop"), draft)
    assert Catalog.from_json(json.loads(json.dumps(catalog.to_json()))) == catalog
    packet = call(draft, draft.tools[0].wire_name)
    assert not packet.is_error, packet.text
    assert len(packet.data) == len(rows)


def test_rows_that_refer_to_a_tenants_rows_are_that_tenants():
    orders = [{"id": n, "org_id": org} for n, org in [(1, "a"), (2, "b"), (3, "a"), (3, "b")]]
    lines = [{"id": 10 + n, "order_id": order} for n, order in enumerate([1, 2, 3, 4, None])]
    remarks = [{"line": "10", "text": "ours"}, {"line": "11", "text": "theirs"}]
    entries = {"remarks": remarks, "lines": lines, "orders": orders, "sizes": [{"id": "S"}]}
    draft = draft_samples(RowSet(name, rows) for name, rows in entries.items())

    assert call(draft, "list_lines", tenant="a").data == [{"id": 10, "order_id": 1}]
    assert call(draft, "list_remarks", tenant="a").data == remarks[:1]
    assert call(draft, "get_line", {"id": 11}, tenant="a").error == "not_found"
    assert merge(Catalog("shop"), draft)[1].notes[-1].startswith("Size: Every caller gets all its rows")
