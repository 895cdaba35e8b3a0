"""Views and loans are the shared memory itself, and never dangle."""

import ctypes
import gc
import random
from pathlib import Path

import pytest
import tabq

CHURN = """
tab.clear()
for round in range(50):
    tab.push_batch([b"!" * {size}] * 4)
    tab.pop_batch(4)
tab.push(b"!" * {size})
"""


def address_of(view):
    """The data's address, which is the first field of the Py_buffer that a C extension would get."""
    buffer = (ctypes.c_size_t * 16)()
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(view), buffer, 0)
    address = buffer[0]
    ctypes.pythonapi.PyBuffer_Release(buffer)
    return address


def in_segment(view, instance):
    start = address_of(view)
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, permissions = line.split()[:2]
        low, high = (int(edge, 16) for edge in span.split("-"))
        if low <= start and start + len(view) <= high:
            return str(instance.runtime_dir) in line and permissions.endswith("s")
    return False


def mapped(instance):
    return str(instance.runtime_dir) in Path("/proc/self/maps").read_text()


@pytest.mark.parametrize("size", [1, 256, 1 << 20])
@pytest.mark.parametrize("verb", ["peek", "pop_view"])
def test_a_view_lies_in_the_segment_and_survives_another_process(instance, tab, python, verb, size):
    data = b"#" + random.Random(size).randbytes(size - 1)
    tab.push(data)
    with getattr(tab, verb)() as view:
        assert in_segment(view, instance)
        assert not in_segment(memoryview(bytes(view)), instance)
        assert python(CHURN.format(size=size)).wait() == 0
        assert tab.pop().data == b"!" * size
        assert view == data
        with pytest.raises(TypeError, match="read-only"):
            view[0] = 0


def test_a_slice_outlives_its_block_and_its_tab(instance, python):
    tab = tabq.open("test")
    tab.push(b"0123456789" * 1000)
    with tab.peek() as view:
        part = view[10:20]
    with pytest.raises(ValueError, match="released"):
        view[0]
    tab.close()
    del tab
    gc.collect()
    assert python(CHURN.format(size=10_000)).wait() == 0
    tabq.drop_tab("test", force=True)
    assert part == b"0123456789"
    assert mapped(instance)
    del part
    assert not mapped(instance)


def test_the_pin_ends_with_the_last_slice(tab):
    tab.push("abc")
    parts = []
    for _ in range(64):
        with tab.peek() as view:
            parts.append(view[1:])
    with pytest.raises(tabq.Full, match="64"):
        tab.peek()
    parts.pop()
    for _ in range(200):
        assert tab.peek().data == b"abc"


def test_no_item_differs_from_an_empty_one(tab):
    assert not tab.peek()
    with tab.peek() as view:
        assert view is None
    id = tab.push(b"")
    found = tab.peek()
    assert found and found.id == id and found.data == b""


def test_a_loan_is_published_where_it_was_filled(instance, tab):
    with tab.borrow(5000) as loan:
        assert in_segment(loan.data, instance)
        loan.data[:] = b"hello" * 1000
        address = address_of(loan.data)
        id = loan.publish()
        with pytest.raises(ValueError, match="released"):
            loan.data[0] = 0
        with pytest.raises(tabq.Closed):
            loan.publish()
    view = tab.peek()
    assert (view.id, view.data, address_of(view.data)) == (id, b"hello" * 1000, address)


def test_a_slice_of_a_loan_cannot_change_the_published_item(tab):
    with tab.borrow(5) as loan:
        kept = loan.data[:]
        kept[:] = b"hello"
        loan.publish()
    kept[:] = b"HELLO"
    assert tab.pop().data == b"hello"


def test_an_unpublished_loan_is_given_back(tab):
    for _ in range(100):
        with tab.borrow(10):
            pass
    assert len(tab) == 0


def test_a_loan_stays_open_when_publishing_fails(tab):
    loan = tab.borrow(2)
    loan.data[:] = b"ok"
    tab.close()
    with pytest.raises(tabq.Closed, match="handle"):
        loan.publish()
    assert loan.data == b"ok"
