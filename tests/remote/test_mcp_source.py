from dataclasses import replace

import pytest
from mcp.types import CallToolResult, TextContent
from starlette.responses import RedirectResponse

from mva_runtime import Action, Catalog, Connection, DefinitionError, Limit, Query, Toolset, fields
from mva_runtime.sources import mcp
from mva_runtime.sources.mcp.results import failure_of
from tests.remote.orders import SHOWN
from tests.remote.upstreams import running_crm

CALLS = []
ID = fields.Integer("id")
GET = Query(
    "get",
    params=[ID],
    returns=SHOWN,
    source=mcp.Tool("crm", "get_contact", read_only=True, arguments={"contact_id": "{id}"}),
)


@pytest.fixture(scope="module", params=["modern", "legacy"])
def crm(request):
    with running_crm(CALLS, legacy_only=request.param == "legacy") as url:
        yield Connection(url, "crm-key")


async def call(connection, tool, arguments=None):
    tools = Toolset(Catalog("c", tools=[tool]), connections={"crm": connection})
    return await tools.call(tool.name, arguments)


def reading(name, **options):
    return Query("q", returns=SHOWN, source=mcp.Tool("crm", name, read_only=True, **options))


async def test_listing_says_which_tools_only_read(crm):
    tools = {tool.name: tool for tool in await mcp.list_tools(crm)}
    assert (tools["get_contact"].read_only, tools["rename_contact"].read_only) == (True, False)


async def test_a_text_result_passes_the_presenter(crm):
    assert (await call(crm, GET, {"id": 2})).text == '{"id":2,"email":"[REDACTED]"}'


async def test_an_argument_is_refused_rather_than_rounded(crm):
    tool = replace(GET, params=[fields.Decimal("id")])
    assert (await call(crm, tool, {"id": "2.0"})).data["id"] == 2
    assert "more digits" in (await call(crm, tool, {"id": "2.000000000000000001"})).text


async def test_a_structured_list_is_paged(crm):
    paging = mcp.Paging("offset", "offset", size_parameter="limit")
    tool = reading("list_contacts", rows="result", many=True, paging=paging)
    tool = replace(tool, returns=replace(SHOWN, limit=Limit(4)))
    first = await call(crm, tool)
    second = await call(crm, tool, {"cursor": first.cursor})
    assert [row["id"] for row in first.data + second.data] == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"texts": ["Found one, a@b.c."], "structured": {"id": 1}}, [{"id": 1}]),
        ({"texts": ["Found two.", '{{"id":1}}', '{{"id":2}}']}, [{"id": 1}, {"id": 2}]),
        ({"texts": ['{{"total":0.10}}'], "structured": {"total": 0.1}}, [{"total": "0.10"}]),
        ({"texts": [], "structured": {"result": '[{{"id":1}}]'}}, [{"id": 1}]),
        ({"texts": []}, []),
    ],
)
async def test_either_channel_is_read(crm, answer, expected):
    assert (await call(crm, reading("answer", arguments=answer, many=True))).data == expected


async def test_its_errors_never_pass_through(crm):
    packets = [
        await call(crm, GET, {"id": 13}),
        await call(crm, GET, {"id": 99}),
        await call(replace(crm, secret="wrong"), GET, {"id": 1}),
        await call(crm, reading("gone")),
        await call(crm, reading("everything")),
    ]
    expected = [
        "reported a failure",
        "No Order was found",
        "HTTP 401",
        "no longer has this tool",
        "over 10 MB",
    ]
    for packet, words in zip(packets, expected, strict=True):
        assert packet.is_error and words in packet.text and "secret_table" not in packet.text


@pytest.mark.parametrize(
    ("said", "code"), [("No contact was found.", "not_found"), ("A deadlock was found.", "failed")]
)
def test_only_a_missing_row_reads_as_one(said, code):
    result = CallToolResult(content=[TextContent(type="text", text=said)], is_error=True)
    assert failure_of(result, is_write=False).code == code


async def test_a_write_runs_once_and_a_slow_one_has_an_unknown_outcome(crm):
    def rename(seconds, timeout):
        arguments = {"contact_id": "{id}", "name": "New", "seconds": seconds}
        return Action(
            "w", params=[ID], timeout=timeout, source=mcp.Tool("crm", "rename_contact", arguments=arguments)
        )

    CALLS.clear()
    assert not (await call(crm, rename(0, 30), {"id": 1})).is_error
    assert CALLS == ["New"]
    assert "outcome is unknown" in (await call(crm, rename(3, 0.4), {"id": 1})).text


async def test_a_redirect_is_not_followed_off_the_address(api, elsewhere):
    for target in (f"{elsewhere.url}/mcp", "/other"):
        api.answer = RedirectResponse(target)
        assert "outside its connection" in (await call(f"{api.url}/mcp", GET, {"id": 1})).text
    assert ({seen.path for seen in api.seen}, elsewhere.seen) == ({"/mcp"}, [])


def test_a_query_needs_a_tool_that_is_said_to_only_read():
    with pytest.raises(DefinitionError, match="changes data"):
        Query("q", returns=SHOWN, source=mcp.Tool("crm", "rename_contact"))
