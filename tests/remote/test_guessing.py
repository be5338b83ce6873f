import pytest

from mva_runtime.sources.http import guess_paging


@pytest.mark.parametrize(
    ("reply", "following"),
    [
        ({"previous_cursor": None, "next_cursor": "b"}, "next_cursor"),
        ({"pageInfo": {"startCursor": "a", "endCursor": "b"}}, "pageInfo.endCursor"),
        ({"meta": {"before_cursor": "a", "after_cursor": "b"}}, "meta.after_cursor"),
        ({"cursor": "a", "next_cursor": "b"}, "next_cursor"),
        ({"prev_cursor": "a", "cursor": "b"}, "cursor"),
        ({"first_id": "a", "last_id": "b"}, "last_id"),
        ({"has_next": True, "next": "b"}, "next"),
    ],
)
def test_the_cursor_is_the_one_that_leads_on(reply, following):
    assert guess_paging(["cursor"], reply).next == following


def test_size_is_the_pages_only_if_nothing_says_so_better():
    assert guess_paging(["size", "page", "per_page"], {}).size_parameter == "per_page"
    assert guess_paging(["size", "page"], {}).size_parameter == "size"


def test_odatas_top_would_end_the_links_early():
    paging = guess_paging(["$top"], {"@odata.nextLink": "https://crm.example/leads?$skiptoken=2"})
    assert (paging.style, paging.size_parameter) == ("link", "")
