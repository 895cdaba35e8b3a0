"""An item's check runs even if its turn succeeds only after a correction or a limit."""

import time

from agents import mock_model
from agents.marks import BOOT_S, only
from agents.subscription import log_in, serving
from support.outcomes import stopped


def failed_its_check(listing):
    assert listing["items"], "the queue drained"
    return listing["items"][0]["outcome"] == "check-failed"


@only("claude")
def test_the_check_runs_after_esc_and_a_correction(tabq, start, model_prompts):
    tabq.add("SLOW60", "--check", "false")
    tabq.add("never")
    user = start()
    tabq.until(lambda ls: ls["started"], timeout=BOOT_S)
    user.expect("word1")
    user.type("\x1b")
    assert stopped(tabq) == "interrupted"
    user.press("a correction", "a correction")
    user.type("\r")
    tabq.until(failed_its_check)
    assert model_prompts() == ["SLOW60", "a correction"]


@only("claude")
def test_the_check_runs_after_claude_goes_on_by_itself(tabq, start, monkeypatch):
    prompts, prompt_of = [], mock_model.prompt_of

    def choose_reply(body):
        if (prompt := prompt_of(body)) is None:
            return None
        prompts.append(prompt.strip())
        if len(prompts) == 1:
            model.reset = int(time.time()) + 5
        return "ERR429" if time.time() < model.reset else prompt

    monkeypatch.setattr(mock_model, "prompt_of", choose_reply)
    tabq.add("work", "--check", "false")
    with serving(reset=int(time.time())) as model:
        log_in(tabq.home, model)
        start()
        assert stopped(tabq, timeout=BOOT_S) == "limit"
        tabq.run("pause")  # So that no "continue" of tabq's comes first.
        tabq.until(failed_its_check, timeout=240)
    assert "continue" not in prompts
