"""`tabq answer` reaches each real agent, and through it the model."""

import dataclasses

from agents.work.driven import WORK_S, by_protocol, only, results

COMMAND = "python3 -c \"open('allowed.txt', 'w')\""


def until_asked(project, after=0):
    """Waits for a question with a number above `after`, and returns it."""
    ls = project.until(lambda ls: any(each["number"] > after for each in ls["questions"]), timeout=WORK_S)
    (question,) = ls["questions"]
    assert question["text"].splitlines()[0] in project.run("why", status=None).stdout
    return question


def told_to_model(model_requests):
    """All that the model has got since the first prompt."""
    requests = [request for request in model_requests() if request["earlier"]]
    return "\n".join(request["result"] or request["prompt"] or "" for request in requests)


@by_protocol
def test_a_permission_is_allowed_once_denied_or_denied_in_words(project, checkout, driven, model_requests):
    """The three items ask for the same command, so an answer that outlived its request would show."""
    answers = ["allow", "deny", "Use the makefile instead"]
    ids = [project.add(f"RUN<{COMMAND}> THEN SAY<Understood.>") for _ in answers]
    work = project.start(*driven.work())
    number = 0
    for id, answer in zip(ids, answers):
        question = until_asked(project, after=number)
        assert (question["item"], question["kind"]) == (id, "permission")
        assert "allowed.txt" in question["text"]
        number = question["number"]
        project.run("answer", id, answer)
    assert work.wait(WORK_S) == 1

    review = results(project)
    ends = [(review[id]["outcome"], review[id]["files"], bool(review[id]["denied"])) for id in ids]
    assert ends == [("ok", ["allowed.txt"], False), ("blocked", [], True), ("blocked", [], True)]
    assert answers[2] in told_to_model(model_requests)


@only("claude-claude", "codex-codex")
def test_a_question_is_answered_in_words(project, checkout, driven, model_requests):
    flags = ("--enable", "default_mode_request_user_input") if driven.agent == "codex" else ()
    id = project.add("ASKQ")
    work = project.start(*dataclasses.replace(driven, command=driven.command + flags).work())
    question = until_asked(project)
    assert "Which colour?" in question["text"]
    assert [choice.split(":")[0] for choice in question["choices"]] == ["Red", "Blue"]
    project.run("answer", id, "Dark green")
    assert work.wait(WORK_S) == 0
    assert "Dark green" in told_to_model(model_requests)
