"""One tenant's first page of 1,000,000 rows, against a page of 1,000, for each way to say whose a row is."""

import asyncio
from collections.abc import Iterator
from functools import partial
from time import perf_counter

import sqlalchemy as sa

from benchmarks import shops
from benchmarks.measuring import Options, Table, interleaved, require
from mva_runtime import Toolset

SMALL, LARGE = 1000, 1_000_000
WAYS = {"own_column": "Own column", "one_link": "One link", "two_links": "Two links", "embeds": "Embeds"}


def run(options: Options) -> Iterator[Table]:
    for url in (f"sqlite:///{options.folder / 'shops.sqlite'}", *options.databases):
        engine = sa.create_engine(url, poolclass=sa.NullPool)
        with engine.connect() as db, shops.shop(db, SMALL) as few, shops.shop(db, LARGE) as many:
            small, large = (Toolset(catalog, connections={"db": url}) for catalog in (few, many))
            askers = {f"All of {SMALL:,} rows": (small, shops.EVERYONE)}
            askers |= {share.title: (large, share.tenant) for share in shops.SHARES}
            with asyncio.Runner() as runner:
                runs = {
                    (title, tool): partial(_seconds, runner, toolset, tool, tenant)
                    for title, (toolset, tenant) in askers.items()
                    for tool in WAYS
                }
                cost = interleaved(runs, options.turns)
        table = Table(f"A tenant's first page in {engine.name}, ms by the clock", ["Owns", *WAYS.values()])
        for title in askers:
            table.add(title, *(cost[title, tool] * 1e3 for tool in WAYS))
        yield table


def _seconds(runner: asyncio.Runner, toolset: Toolset, tool: str, tenant: str) -> float:
    async def call() -> float:
        started = perf_counter()
        packet = await toolset.call(tool, caller={"tenant": tenant})
        seconds = perf_counter() - started
        owners = {row["owner"] for row in packet.data or ()}
        require(
            owners == {tenant} and (tool == "embeds" or packet.rows == 50), "the tenant's page", packet.text
        )
        return seconds

    return runner.run(call())
