"""Python, Node and C++ consumers race on one tab."""

from clients.conformance.clients import Client

ITEMS = 100_000
ROUND = 5_000
# Each consumer's limit in a round. Two cannot take all of a round, so even the slowest gets items.
MOST = 2_000


def test_each_of_100000_items_goes_to_exactly_one_consumer(tabq):
    producer, *consumers = clients = [Client(language, tabq) for language in ("c", "python", "node", "cpp")]
    taken = {consumer.language: [] for consumer in consumers}
    try:
        for client in clients:
            client.call("open", name="test")
        for first in range(0, ITEMS, ROUND):
            for consumer in consumers:
                consumer.send("drain", most=MOST, claim=first // ROUND % 2 == 1)
            texts = [*map(str, range(first, first + ROUND)), *[""] * len(consumers)]
            producer.call("push_batch", items=[{"data": text.encode().hex()} for text in texts])
            for consumer in consumers:
                taken[consumer.language] += map(int, consumer.receive()["ok"])
            assert {item["data"] for item in producer.call("items")} <= {""}
            producer.call("clear")
    finally:
        for client in clients:
            client.kill()
    assert sorted(sum(taken.values(), [])) == list(range(ITEMS))
    for numbers in taken.values():
        assert len(numbers) >= ITEMS / 5
        assert numbers == sorted(numbers)
