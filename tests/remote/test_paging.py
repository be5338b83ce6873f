import random
from dataclasses import replace

import pytest
from starlette.responses import JSONResponse, Response

from mva_runtime import Catalog, Filter, Limit, Query, Toolset
from mva_runtime.sources import http
from tests.remote.orders import SCOPED, SHOWN, toolset

PAGINGS = {
    "page": http.Paging("page", "page", size_parameter="size"),
    "page from 1, unstated": http.Paging("page", "page", first=None),
    "page from 0, unstated": http.Paging("page", "index", first=None),
    "offset": http.Paging("offset", "offset", size_parameter="size", total="total"),
    "cursor": http.Paging("cursor", "cursor", next="meta.next"),
    "cursor in an address": http.Paging("cursor", "offset", next="meta.url"),
    "after": http.Paging("after", "after", next="id", more="has_more"),
    "link": http.Paging("link"),
    "link in the body": http.Paging("link", next="meta.url"),
}


def paged(rows, size):
    """It speaks every style, and never gives more than `size` rows, whatever it is asked for."""

    def answer(seen):
        query = seen.query
        start = int(query.get("offset") or query.get("cursor") or query.get("after") or 0)
        start += (int(query.get("page", 1)) - 1 + int(query.get("index", 0))) * size
        end = start + size
        more = end < len(rows)
        meta = {"next": str(end), "url": f"?offset={end}"} if more else {}
        link = {"Link": f'</v1/o?page=1>; rel="first", </v1/o?offset={end}>; rel="next"'} if more else {}
        return JSONResponse(
            {"data": rows[start:end], "total": len(rows), "has_more": more, "meta": meta}, 200, link
        )

    return answer


def listing(paging, presenter=SHOWN, **options):
    source = http.Request("shop", "/o", rows="data", many=True, paging=paging)
    return Query("all", returns=presenter, source=source, **options)


@pytest.mark.parametrize("style", [*PAGINGS, "none"])
@pytest.mark.parametrize("seed", range(4))
async def test_no_gap_no_repeat_and_the_preview_is_the_same(api, style, seed):
    chance = random.Random(f"{style} {seed}")
    rows = [
        {"id": n, "note": "x" * chance.randrange(700), "tenant_id": chance.choice("ab")}
        for n in range(1, chance.randrange(20, 45))
    ]
    api.answer = paged(rows, 99 if style == "none" else chance.choice([3, 7, 20]))
    presenter = replace(SCOPED if seed % 2 else SHOWN, limit=Limit(chance.choice([4, 9, 50]), bytes=2000))
    tools, caller = toolset(api, listing(PAGINGS.get(style), presenter)), {"tenant": "a"}
    snapshot = await tools.snapshot("all", caller=caller)
    ids, arguments = [], {}
    while True:
        packet = await tools.call("all", arguments, caller=caller)
        asked = len(api.seen)
        assert (await tools.call("all", arguments, caller=caller, snapshot=snapshot)).text == packet.text
        assert len(api.seen) == asked
        ids += [row["id"] for row in packet.data]
        if not packet.cursor:
            break
        arguments = {"cursor": packet.cursor, "limit": chance.randrange(1, 12)}
    assert ids == [row["id"] for row in rows if not seed % 2 or row["tenant_id"] == "a"]


async def test_the_upstreams_total_shows_only_without_a_scope(api):
    api.answer = paged([{"id": n, "tenant_id": "a"} for n in range(3000)], 100)
    assert "50 of 3000 shown" in (await toolset(api, listing(PAGINGS["offset"])).call("all")).text
    assert len(api.seen) == 1
    scoped = await toolset(api, listing(PAGINGS["offset"], SCOPED)).call("all", caller={"tenant": "a"})
    assert "50 of more than 50 shown" in scoped.text


async def test_a_filter_reads_a_bounded_number_of_pages_and_goes_on(api):
    api.answer = paged([{"id": n} for n in range(30)], 2)
    tools = toolset(api, listing(PAGINGS["cursor"], filters=[Filter("id")]))
    first = await tools.call("all", {"id": 25})
    assert (first.data, len(api.seen)) == ([], 10)
    assert (await tools.call("all", {"id": 25, "cursor": first.cursor})).data == [{"id": 25}]


@pytest.mark.parametrize("past_the_end", [{"data": [{"id": 1}]}, Response(status_code=404)])
async def test_a_repeated_or_missing_page_is_the_end(api, past_the_end):
    api.answer = lambda seen: {"data": [{"id": 1}]} if seen.query["page"] == "1" else past_the_end
    assert (await toolset(api, listing(PAGINGS["page"])).call("all")).text == '[{"id":1}]'


async def test_a_snapshot_does_without_the_pages_that_a_live_call_would_not_read(api):
    answer = paged([{"id": n} for n in range(300)], 60)
    api.answer = lambda seen: Response(status_code=429) if "cursor" in seen.query else answer(seen)
    tools = toolset(api, listing(PAGINGS["cursor"]))
    preview = await tools.call("all", snapshot=await tools.snapshot("all"))
    assert (preview.rows, preview.text) == (50, (await tools.call("all")).text)


async def test_a_search_by_post_pages_in_its_body(api):
    api.answer = lambda seen: {"data": [{"id": 2}]} if seen.json else {"data": [{"id": 1}], "next": "b"}
    paging = http.Paging("cursor", "start", next="next", in_body=True)
    source = http.Request(
        "shop", "/o", method="POST", read_only=True, body={}, rows="data", many=True, paging=paging
    )
    packet = await toolset(api, Query("all", returns=SHOWN, source=source)).call("all")
    assert (packet.data, api.seen[1].json) == ([{"id": 1}, {"id": 2}], {"start": "b"})


@pytest.mark.parametrize(
    ("beside", "headers", "is_cut"),
    [
        ({}, {"Link": '</v1/o?page_info=x>; rel="next"'}, True),
        ({"totalResults": 237}, {}, True),
        ({"meta": {"has_more": True}}, {}, True),
        ({"total": 1, "has_more": False, "next": None, "grand_total": 4500}, {}, False),
    ],
)
async def test_a_list_with_no_paging_says_when_the_upstream_has_more(api, beside, headers, is_cut):
    api.answer = JSONResponse({"data": [{"id": 1}], **beside}, 200, headers)
    tools = toolset(api, listing(None))
    live = await tools.call("all")
    assert ("may be incomplete" in live.text) == is_cut
    assert (await tools.call("all", snapshot=await tools.snapshot("all"))).text == live.text


async def test_a_credential_in_the_base_urls_query_goes_with_linked_pages(api):
    api.answer = paged([{"id": n} for n in range(5)], 2)
    catalog = Catalog("shop", tools=[listing(PAGINGS["link"])])
    packet = await Toolset(catalog, connections={"shop": f"{api.url}/v1?api_key=a%2Bb"}).call("all")
    assert (packet.rows, [seen.query["api_key"] for seen in api.seen]) == (5, ["a+b"] * 3)
