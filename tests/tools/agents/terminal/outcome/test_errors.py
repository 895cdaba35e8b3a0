"""Which errors are limits."""

import pytest

from support.agent_control import with_message
from support.outcomes import stopped

ERRORS = [
    "prompt is too long: 204290 tokens > 200000 maximum",
    "API Error: 400 messages.429.content: Field required",
    "API Error: 500 Internal server error, request req_011CT429Xy",
    "1,429 files failed, after 429 tokens and 3.429 s",
    "Context limit reached · /compact or /clear to continue",
    "429 Request too large for the model on tokens per min (TPM): Limit 30000, Requested 45000",
]
LIMITS = [
    "API Error: Request rejected (429)",
    '{"code":429,"message":"Slow down"}',
    "last status: 429.",
    "429",
]


def test_429_inside_a_number_and_a_prompt_that_is_too_long_are_not_limits(tabq, agent, start):
    tabq.run("set", "on_limit", "stop")
    start()
    outcomes = {}
    for message in ERRORS + LIMITS:
        agent.set(replies=["working", with_message("error", message)])
        tabq.add("job")
        outcomes[message] = stopped(tabq)
        tabq.run("skip")
    assert outcomes == dict.fromkeys(ERRORS, "error") | dict.fromkeys(LIMITS, "limit")


@pytest.mark.parametrize(("words", "outcome"), [("", "error"), ("error_words = []", "limit")])
def test_a_profile_may_replace_the_error_words(tabq, start, words, outcome):
    profile = tabq.home / "mine.toml"
    profile.write_text(f'[status]\nlimit_words = ["quota"]\n{words}')
    start(profile, replies=["working", with_message("error", "Disk quota exceeded")])
    tabq.add("job")
    assert stopped(tabq) == outcome
