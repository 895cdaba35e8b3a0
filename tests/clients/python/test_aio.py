import asyncio
from datetime import datetime, timedelta, timezone

import pytest
import tabq
from tabq import aio

from support.process import TIMEOUT_S


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, TIMEOUT_S))


async def waiting(awaitable):
    """Starts a task, and returns it once it is blocked."""
    task = asyncio.ensure_future(awaitable)
    for _ in range(5):
        await asyncio.sleep(0)
    assert not task.done()
    return task


def test_items_from_another_process_arrive_in_order(tab, python):
    async def main():
        python("for n in range(500): tab.push(str(n))")
        texts = []
        async for item in aio.consume(tab):
            texts.append(item.text)
            if len(texts) == 500:
                return texts
        return None

    assert run(main()) == [str(n) for n in range(500)]


def test_a_full_queue_leaves_the_loop_to_other_tasks(tab):
    async def main():
        tab.push_batch(["a"] * 100)

        async def drain():
            return [item async for item in aio.consume(tab, timeout=0, claim=True)]

        return await (await waiting(drain()))

    assert [item.state for item in run(main())] == ["active"] * 100


def test_a_cancelled_wait_takes_nothing(tab):
    async def main():
        popping = await waiting(aio.pop(tab))
        tab.push("a")
        popping.cancel()
        await asyncio.wait([popping])
        assert (await aio.claim(tab)).text == "a"
        assert await aio.pop(tab, 0.05) is None

    run(main())


def test_an_item_arrives_when_it_is_due(tab):
    due = datetime.now(timezone.utc) + timedelta(seconds=0.3)
    tab.push("later", due_at=due)
    assert run(aio.pop(tab)).due_at <= datetime.now(timezone.utc)


def test_changes_follow_another_process(instance, tab):
    async def main():
        changes = aio.changes(tab)
        assert not (await changes.__anext__()).paused
        change = await waiting(changes.__anext__())
        instance.run("pause")
        assert (await change).paused

    run(main())


def test_closing_the_tab_ends_its_waits(tab):
    async def main():
        popping = await waiting(aio.pop(tab))
        tab.close()
        await popping

    with pytest.raises(tabq.Closed):
        run(main())


def test_a_synced_item_survives_the_loss_of_memory(instance, tab):
    tab.push("kept")
    run(aio.sync(tab))
    instance.kill_broker()
    tab.close()
    instance.delete_segments()
    assert instance.texts() == ["kept"]
