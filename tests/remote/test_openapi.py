import copy
import json
import random

import pytest
import yaml

from mva_runtime import Catalog, Toolset
from mva_runtime.drafting import merge
from mva_runtime.openapi import OpenApiError, is_openapi, read_api, server_url
from tests.remote.documents import SCOPED_SHOP, SHOP, SWAGGER, reading


def read(document, base_url="http://api.example/v1"):
    text = document if isinstance(document, str) else json.dumps(document)
    return read_api(text.encode(), "shop", base_url)


def served(api, document, picks=None):
    catalog, _ = merge(Catalog("shop"), read(document, api.url).draft(picks))
    return Toolset(catalog, connections={"shop": api.url})


def test_reads_are_drafted_share_a_presenter_and_the_rest_is_explained():
    draft = read(SHOP).draft()
    assert [(tool.name, tool.returns) for tool in draft.tools] == [
        ("list_orders", "Order"),
        ("get_order", "Order"),
    ]
    assert draft.notes == [
        "Order: Hidden, as likely secrets: password.",
        "Order: Masked for all but admins, as likely personal data: email.",
        "Skipped GET /lost/{id}. Its path has {id}, but no parameter of that name.",
        "Skipped GET /remote. It refers to other.yaml#/Thing, outside the document. Bundle it into one file.",
        "Operations that change data were left out: 4. Pick them in the browser.",
    ]


async def test_a_list_is_called_as_the_document_says(api):
    api.answer = {"data": [{"id": 1, "country": None, "password": "x", "email": "a@b.c"}], "total": 1}
    tools = served(api, SHOP)
    packet = await tools.call("list_orders", {"filter_country": "NO", "ids": [1, 2]})
    assert packet.text == '[{"id":1,"country":null,"email":"[REDACTED]"}]'
    assert [seen.target for seen in api.seen] == [
        "/orders?filter%5Bcountry%5D=NO&ids=1%2C2&page=0&per_page=40"
    ]
    assert tools.list_tools()[0]["inputSchema"]["properties"]["filter_country"]["enum"] == ["NO", "SE", "on"]


async def test_an_all_of_body_becomes_parameters(api):
    tools = served(api, SHOP, ["POST /orders"])
    schema = tools.list_tools()[0]["inputSchema"]
    assert (list(schema["properties"]), schema["required"]) == (["country", "email", "password"], ["country"])
    await tools.call("create_order", {"country": "SE"})
    assert api.seen[0].json == {"country": "SE"}


async def test_writes_to_a_scoped_entity_stay_inside_the_scope(api):
    api.answer = {"id": 1, "tenant_id": "a"}
    tools = served(api, SCOPED_SHOP, ["POST /orders", "DELETE /orders/{orderId}"])
    assert (await tools.call("delete_order", {"orderId": 1}, caller={"tenant": "b"})).error == "not_found"
    await tools.call("create_order", {"country": "SE"}, caller={"tenant": "a"})
    assert [seen.method for seen in api.seen] == ["GET", "POST"]
    assert api.seen[1].json == {"country": "SE", "tenant_id": "a"}


def test_a_write_that_cannot_be_kept_inside_is_refused_alone():
    api = read(SCOPED_SHOP.replace("tenant_id: {type: string}", "tenant_id: {type: string, readOnly: true}"))
    reasons = {choice.operation.label: choice.reason for choice in api.choices}
    assert "inside Order's scope" in reasons["POST /orders"] and not reasons["DELETE /orders/{orderId}"]


def test_a_read_below_a_scoped_row_is_refused_if_its_rows_have_no_scope():
    lines = """
  /orders/{id}/lines:
    get:
      parameters: [{name: id, in: path}]
      responses: {200: {content: {application/json: {schema: {items: {properties: {sku: {}}}}}}}}
components:"""
    assert read(SHOP.replace("\ncomponents:", lines)).choices[-1].drafted
    assert "another tenant's" in read(SCOPED_SHOP.replace("\ncomponents:", lines)).choices[-1].reason


async def test_swagger_2_keeps_its_base_path_body_and_form(api):
    api.answer = ["fire"]
    tools = served(api, SWAGGER, ["GET /alerts", "POST /alerts", "PUT /alerts"])
    assert (await tools.call("get_alerts", {"tags": ["a", "b"]})).data == [{"value": "fire"}]
    await tools.call("post_alerts", {"n": 1})
    await tools.call("put_alerts", {"n": "x y"})
    assert [(seen.target, seen.body) for seen in api.seen] == [
        ("/api/v2/alerts?tags=a%2Cb", b""),
        ("/api/v2/alerts", b'{"n":1}'),
        ("/api/v2/alerts", b"n=x%20y"),
    ]
    assert server_url(json.dumps(SWAGGER).encode()) == "https://alerts.example/api/v2"


async def test_servers_never_move_a_request(api, elsewhere):
    document = reading({"properties": {"id": {"type": "integer"}}})
    for place in (document, document["paths"]["/things"], document["paths"]["/things"]["get"]):
        place["servers"] = [{"url": elsewhere.url}]
    await served(api, document).call("get_things")
    assert (len(api.seen), elsewhere.seen) == (1, [])


def test_unions_are_merged_and_a_schema_that_fans_out_is_cut():
    def ref(name):
        return {"$ref": f"#/components/schemas/{name}"}

    schemas = {
        f"N{n}": {"properties": {f"p{m}": ref(f"N{m}") for m in range(30)} | {"id": {}}} for n in range(30)
    }
    schemas["Either"] = {"oneOf": [ref("N0"), {"properties": {"kind": {"type": ["string", "null"]}}}]}
    [model] = read(reading(ref("Either"), schemas=schemas)).draft().models
    assert {"id", "kind"} <= model.by_name.keys()
    assert sum(len(list(member.walk())) for member in model.fields) <= 500


BOMB = "openapi: 3.0.0\na0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (BOMB, "aliases"),
        ("a: &a [*a]", "refers to itself"),
        ("a: " + "[" * 200 + "]" * 200, "levels deep"),
        ("a: " + "[" * 100_000, "nesting depth"),
        ('{"a":' * 100_000, "levels deep"),
        ("a: [1", "not valid YAML"),
        ('{"openapi": }', "not valid JSON"),
        ("name: Ada", "not an OpenAPI document"),
        ("openapi: 3.1.0", "0 operations"),
        (" " * 32_000_000, "over 30 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_document_is_refused_with_its_cause(document, cause):
    with pytest.raises(OpenApiError, match=cause):
        read(document)


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


@pytest.mark.parametrize("original", [yaml.safe_load(SCOPED_SHOP), SWAGGER], ids=["openapi", "swagger"])
def test_a_damaged_document_gives_tools_or_reasons(original):
    chance = random.Random(4)
    junk = [None, 7, True, "", "{", [], [[]], {}, {"$ref": "#"}, {"$ref": "#/paths"}, {"type": {}}, "x" * 300]
    for _ in range(150):
        document = copy.deepcopy(original)
        for owner, key in chance.sample(list(places(document))[3:], 3):
            owner[key] = chance.choice(junk)
        try:
            choices = read(document).choices
        except OpenApiError:
            continue
        assert all(bool(choice.drafted) != bool(choice.reason) for choice in choices)


def test_documents_are_told_from_data():
    assert is_openapi(SHOP.encode()) and is_openapi(json.dumps(SWAGGER).encode())
    assert not is_openapi(b'[{"title": "openapi: 3 paths"}]')


TEXT = {"type": "string"}


def having(**properties):
    return {"type": "object", "properties": properties}


def list_of(item):
    return {"type": "array", "items": item}


def test_formats_settings_and_a_name_beside_an_email_are_masked_at_any_depth():
    login = {"type": "string", "format": "email"}
    settings = {"type": "object", "additionalProperties": TEXT}
    schema = having(
        name=TEXT,
        email=login,
        credentials=having(login=login),
        visits=list_of(having(origin={"type": "string", "format": "ipv4"}, settings=settings, page=TEXT)),
    )
    (presenter,) = read(reading(schema)).draft().presenters
    assert [mask.path for mask in presenter.redact] == ["name", "email", "visits.origin", "visits.settings"]


@pytest.mark.parametrize(
    ("envelope", "rows", "paging"),
    [
        ({"@odata.context": TEXT, "@odata.nextLink": TEXT}, "value", "link"),
        ({"number": TEXT, "empty": TEXT, "pageable": having(offset=TEXT)}, "content", "page"),
    ],
)
def test_odata_and_spring_lists_are_unwrapped_and_paged(envelope, rows, paging):
    document = reading(having(**envelope, **{rows: list_of(having(id=TEXT))}))
    document["paths"]["/things"]["get"]["parameters"] = [
        {"name": "page", "in": "query", "schema": {"type": "integer"}},
        {"name": "size", "in": "query", "schema": {"type": "string", "enum": ["S", "M"]}},
    ]
    (tool,) = read(document).draft().tools
    assert (tool.source.rows, tool.source.paging.style, tool.source.paging.size_parameter) == (
        rows,
        paging,
        "",
    )


@pytest.mark.parametrize(
    ("parameter", "kind", "envelope", "following"),
    [
        ("offset", "string", ["offset"], "offset"),
        ("start", "integer", ["isLastPage", "nextPageStart"], "nextPageStart"),
        ("after", "string", ["has_more", "first_id", "last_id"], "last_id"),
    ],
)
def test_cursors_that_go_by_other_names(parameter, kind, envelope, following):
    document = reading(having(**dict.fromkeys(envelope, TEXT), data=list_of(having(id=TEXT))))
    document["paths"]["/things"]["get"]["parameters"] = [
        {"name": parameter, "in": "query", "schema": {"type": kind}}
    ]
    (tool,) = read(document).draft().tools
    paging = tool.source.paging
    assert (paging.style, paging.parameter, paging.next) == ("cursor", parameter, following)
