"""Send a message, follow the redirects that stay under the base URL, and read the reply."""

import asyncio
from contextlib import aclosing
from urllib.parse import urlencode

import httpx2

from mva_runtime.calling.resources import Connection
from mva_runtime.errors import ToolError
from mva_runtime.sources.http.messages import Message
from mva_runtime.sources.remote.replies import (
    CHECK_FIRST,
    TELL_OWNER,
    Reply,
    UnreadableReply,
    Write,
    broken_off,
    decode_json,
    status_error,
)
from mva_runtime.sources.remote.upstream import OffBase, Upstream

_MOST_REDIRECTS = 5


async def send(connection: Connection, message: Message, write: Write | None) -> Reply:
    upstream, is_write = Upstream.of(connection), write is not None
    url = _address(upstream, message)
    try:
        for _ in range(_MOST_REDIRECTS + 1):
            request = httpx2.Request(message.method, url, headers=message.headers, content=message.body)
            async with aclosing(await upstream.handle_async_request(request)) as response:
                if not _is_followed(response, message.method, is_write=is_write):
                    return await _read(response, write)
                url = _joined(url, response.headers["Location"])
    except httpx2.HTTPError:
        raise broken_off(is_write=is_write) from None
    raise ToolError("The upstream redirected too many times.", hint=TELL_OWNER)


def shortened_link(link: str, address: str) -> str:
    """A next page's link, without the host if it is the same. It goes into our cursor."""
    here = httpx2.URL(address)
    url = _joined(here, link)
    is_here = (url.scheme, url.netloc) == (here.scheme, here.netloc) and not url.path.startswith("//")
    return url.raw_path.decode() if is_here else str(url)


def _address(upstream: Upstream, message: Message) -> httpx2.URL:
    if message.link:
        url = _joined(upstream.base, message.link)
        # The base URL's parameters may be the credential, which upstreams leave out of their links.
        lacking = [pair for pair in upstream.base.params.multi_items() if pair[0] not in url.params]
        query = "&".join(filter(None, [url.query.decode(), urlencode(lacking)]))
        return url.copy_with(query=query.encode()) if lacking else url
    query = "&".join(filter(None, [upstream.base.query.decode(), message.query]))
    target = upstream.prefix + message.path + (f"?{query}" if query else "")
    return upstream.base.copy_with(raw_path=target.encode())


def _joined(url: httpx2.URL, reference: str) -> httpx2.URL:
    try:
        return url.join(reference)
    except (httpx2.InvalidURL, ValueError):
        raise OffBase from None


def _is_followed(response: httpx2.Response, method: str, *, is_write: bool) -> bool:
    """Only 307 and 308 say that a request was not carried out and may be sent again as it is."""
    may_repeat = method == "GET" and not is_write
    return response.has_redirect_location and (may_repeat or response.status_code in (307, 308))


async def _read(response: httpx2.Response, write: Write | None) -> Reply:
    status, is_write = response.status_code, write is not None
    if is_write and status == httpx2.codes.SEE_OTHER:
        return Reply(None)  # It is done, and its result is elsewhere.
    if response.is_redirect:
        hint = CHECK_FIRST if is_write else TELL_OWNER
        raise ToolError(f"The upstream answered with a redirect (HTTP {status}).", hint=hint)
    if not response.is_success:
        raise status_error(status, is_write=is_write, retry_after=response.headers.get("Retry-After", ""))
    body = await (_body_of_write(response, write) if write else response.aread())
    return Reply(decode_json(body) if body.strip() else None, _next_link(response), str(response.url))


async def _body_of_write(response: httpx2.Response, write: Write) -> bytes:
    """The status has said that the change was made. Nothing that follows can undo that."""
    try:
        async with asyncio.timeout(write.patience):
            return await response.aread()
    except (httpx2.HTTPError, TimeoutError):
        raise UnreadableReply("The upstream's reply broke off.") from None


def _next_link(response: httpx2.Response) -> str:
    links = response.links.values()
    return next((link["url"] for link in links if "next" in link.get("rel", "").lower().split()), "")
