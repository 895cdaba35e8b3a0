"""Enter follows a paste only when the box shows that paste, in any script."""

import pytest

from support.outcomes import all_ok, drained, stopped

TEXTS = [
    "日本語で答えて",
    "fix it\nисправь это",
    "🙂",
    "ship it 👩🏽‍💻",
    "नमस्ते दुनिया",
    "שלום עולם",
    "cafe\u0301",
]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_other_text_in_the_box_is_no_echo(tabq, agent, start, text):
    start(hides_pastes=True)
    tabq.run("set", "confirm_timeout", "200ms")
    tabq.add(text)
    agent.until_read("\x1b[201~")
    agent.set(text="something else 別の")
    assert stopped(tabq) == "unconfirmed"
    assert "\r" not in agent.received()


def test_the_text_itself_is_one(tabq, agent, start):
    start()
    for text in TEXTS:
        tabq.add(text)
    assert drained(tabq) == all_ok(*TEXTS)


def test_an_attachment_in_place_of_a_path_is_one(tabq, agent, start):
    start(hides_pastes=True)
    tabq.add("/tmp/shot.png")
    agent.until_read("\x1b[201~")
    agent.set(text="[Image #1]")
    assert drained(tabq) == all_ok("/tmp/shot.png")
    assert agent.until_prompts(1) == ["[Image #1]"]


@pytest.mark.parametrize(("shell", "locale"), [("bash", "C.UTF-8"), ("bash", "C"), ("zsh", "C.UTF-8")])
def test_a_shell_shows_such_text_in_its_own_way(tabq, shell, locale):
    texts = [f": {text.splitlines()[-1]}" for text in TEXTS]
    for text in texts:
        tabq.add(text)
    tabq.start("run", "--", shell, env={"LANG": locale})
    assert drained(tabq) == all_ok(*texts)


def test_a_shell_that_counts_bytes_as_columns_takes_such_text_wherever_it_wraps(tabq):
    (tabq.home / ".bashrc").write_text("PS1='$ '\n")
    tabq.run("set", "spacing", "0")
    texts = [f": {'x' * padding} 日本語で答えて" for padding in range(70, 97)]
    for text in texts:
        tabq.add(text)
    tabq.start("run", "--", "bash", env={"LANG": "C"})
    assert drained(tabq) == all_ok(*texts)
