"""Works off each job as it comes, until none has come for a moment."""

import asyncio

import tabq
from tabq import aio


async def work(tab: tabq.Tab) -> None:
    async for item in aio.consume(tab, timeout=0.2, claim=True):
        print("done:", item.text)
        tab.ack(item.id)


async def main() -> None:
    with tabq.open("example") as tab:
        worker = asyncio.create_task(work(tab))
        tab.push_batch(["resize a.png", "resize b.png"])
        await aio.sync(tab)
        await worker


asyncio.run(main())
