"""Pastes that a real agent shows in its own way, and its output after a resize or its end."""

import contextlib
import struct
import zlib

from agents.marks import BOOT_S
from support.attach_client import AttachClient
from support.outcomes import all_ok, drained, stopped

HINDI = "कृपया इस त्रुटि को ठीक करें और परीक्षण चलाएँ " * 3 + "धन्यवाद"
SCRIPTS = [
    "日本語で答えてください。",
    "first line\nисправь эту ошибку",
    "🙂",
    "ship it 👩🏽‍💻 🇯🇵 ❤️",
    "กรุณาแก้ไขข้อผิดพลาดนี้",
    "בבקשה תקן את השגיאה הזאת",
    "من فضلك أصلح هذا الخطأ",
    "tiếng Việt, cafe\u0301",
]


def grey_png():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 8, 8, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(72))) + chunk(b"IEND", b"")


def test_the_path_of_an_image_is_submitted_once(tabq, start, model_prompts):
    path = tabq.cwd / "shot.png"
    path.write_bytes(grey_png())
    texts = [str(path), "what is wrong here? " * 20 + f"\n{path}"]
    for text in texts:
        tabq.add(text)
    start()
    assert drained(tabq, timeout=BOOT_S) == all_ok(*texts)
    assert len(model_prompts()) == len(texts), model_prompts()


def test_text_in_any_script_is_known_by_its_echo(tabq, name, start):
    # Two agents count Hindi's vowel signs as taking no column, and so draw past the edge of their box.
    texts = SCRIPTS + ([] if name in ("pi", "gemini") else [HINDI])
    for text in texts:
        tabq.add(text)
    start()
    assert drained(tabq, timeout=BOOT_S) == all_ok(*texts)


def test_replies_outlast_a_small_viewer_and_a_restart(project, name):
    tabq = project
    replies = [f"answer-{number}" for number in range(3)]

    def assert_tail_has_the_replies():
        text = tabq.run("tail").stdout
        for reply in replies:
            assert text.count(reply) > text.count(f"SAY<{reply}"), text

    for reply in replies:
        tabq.add(f"SAY<{reply}>")
    tabq.run("run", "--detach", "--", name)
    drained(tabq, timeout=BOOT_S)
    with contextlib.closing(AttachClient(tabq, {"role": "control", "columns": 50, "rows": 14})):
        tabq.add("SAY<while-small>")
        drained(tabq)
        assert_tail_has_the_replies()
    tabq.until_working(tabq.add("SLOW60"))
    tabq.run("kill")
    assert stopped(tabq) == "exited"
    tabq.run("run", "--detach")
    assert_tail_has_the_replies()
    tabq.run("kill")
