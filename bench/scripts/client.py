"""The Python client beside redis-py: a push and a pop of 256 bytes, and a peek at a small or a large item."""

from __future__ import annotations

import os

import redis
import tabq
from timing import Figures, main, time_calls

MESSAGE = bytes(range(256))


def expect(right: bool) -> None:
    if not right:
        raise SystemExit("a message was lost or damaged")


def with_redis() -> Figures:
    server = redis.Redis(unix_socket_path=os.environ["TABQ_BENCH_REDIS"], single_connection_client=True)

    def pair() -> None:
        server.lpush("bench", MESSAGE)
        expect(server.rpop("bench") == MESSAGE)

    return time_calls(pair, 32)


def with_tabq(peer: str) -> Figures:
    tab = tabq.open("bench")

    def pair() -> None:
        tab.push(MESSAGE)
        item = tab.pop()
        expect(item is not None and item.data == MESSAGE)

    def peek() -> None:
        with tab.peek() as view:
            expect(view is not None and view[-1] == MESSAGE[-1])

    if peer == "tabq":
        return time_calls(pair, 32)
    tab.push(MESSAGE * (int(peer.removeprefix("peek-")) // len(MESSAGE)))
    return time_calls(peek, 32)


main({"python": lambda peer: with_redis() if peer == "redis" else with_tabq(peer)})
