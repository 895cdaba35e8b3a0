"""What a new user sees: the help, empty listings, and the first mistakes."""

import re

import pytest


def test_the_help_says_what_a_tab_is_and_leads_with_six_verbs(tabq):
    text = tabq.run("--help").stdout
    opening, rest = text.split("\nFor example:\n")
    assert "A tab is a named queue" in opening
    assert re.findall(r"^  (\w+) +[A-Z]", opening, re.M) == ["run", "add", "ls", "rm", "why", "log"]
    assert "  doctor " in rest
    assert tabq.run("help").stdout == tabq.run("help", "help").stdout == text


def test_no_arguments_show_only_the_first_verbs(tabq):
    said = tabq.run(status=2).stderr
    assert "  add " in said
    assert "doctor" not in said
    assert "tabq --help" in said


def test_every_help_fits_a_terminal_of_110_columns(tabq):
    overview = tabq.run("--help").stdout
    texts = [tabq.run(verb, "-h").stdout for verb in re.findall(r"^  (\w+) +[A-Z]", overview, re.M)]
    assert [line for text in [overview, *texts] for line in text.splitlines() if len(line) > 110] == []


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        (["list"], "did you mean `tabq ls`?"),
        (["remove", "1"], "did you mean `tabq rm`?"),
        (["start"], "did you mean `tabq run`?"),
        (["stop"], "did you mean `tabq pause` or `tabq kill`?"),
        (["stauts"], "did you mean `tabq status`?"),
        (["satus"], "did you mean `tabq status`?"),
        (["statuss"], "did you mean `tabq status`?"),
        (["stat"], "did you mean `tabq status`?"),
        (["resune"], "did you mean `tabq resume`?"),
        (["ADD"], "did you mean `tabq add`?"),
        (["version"], "did you mean `tabq --version`?"),
        (["help", "list"], "did you mean `tabq ls`?"),
        (["fix the tests"], "use `tabq add`"),
        (["claude"], "`tabq run -- COMMAND` starts an agent"),
        ([""], "`tabq --help` lists the verbs"),
        (["ls", "-t", "a", "--tab=b"], "--tab was given 2 times; give it once\n"),
        (["add", "--check", "a", "--check", "b", "x"], "give it once, joining the commands with &&"),
        (["ls", "-t"], "--tab needs a value: --tab TAB"),
        (["ls", "--json=no"], "--json takes no value"),
        (["ls", "--jsno"], "did you mean --json?"),
        (["add", "--chek=make", "x"], "did you mean --check?"),
        (["add", "-x"], "put -- before it"),
        (["ls", "web"], "to name a tab, put -t before it"),
        (["mv", "7"], "example: tabq mv 7 1"),
        (["run"], "tabq run -- claude"),
        (["man", "--markdown", "all"], "verbs or settings"),
    ],
)
def test_a_mistake_says_what_to_do_and_changes_nothing(tabq, args, advice):
    done = tabq.run(*args, status=2)
    assert advice in done.stderr
    assert done.stdout == ""
    assert not tabq.state_dir.exists()


def test_a_flag_and_meta_may_be_repeated(tabq):
    tabq.add("x", "--park", "--park", "--meta", "a=1", "--meta", "b=2")
    [item] = tabq.json("ls")["items"]
    assert (item["state"], item["attributes"]) == ("parked", {"meta.a": "1", "meta.b": "2"})


def test_before_the_first_tab_each_listing_says_how_to_make_one(tabq):
    for verb, status in (("ls", 1), ("log", 1), ("status", 0)):
        done = tabq.run(verb, status=status)
        assert done.stdout == ""
        assert "`tabq add" in done.stderr
        assert "`tabq run" in done.stderr


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        (["ls"], "`tabq add -t test TEXT`"),
        (["log"], "`tabq ls -t test`"),
        (["log", "--since", "1h"], "leave out --since"),
        (["every", "ls"], "tabq every 30m"),
    ],
)
def test_an_empty_listing_gives_advice_on_standard_error(tabq, args, advice):
    tabq.run("pause")
    done = tabq.run(*args)
    assert advice in done.stderr
    assert advice not in done.stdout
    assert tabq.run(*args, "--json").stderr == ""


def test_scripts_and_full_listings_get_no_advice(tabq):
    assert [tabq.run("status", form).stderr for form in ("--json", "--line")] == ["", ""]
    tabq.add("x")
    assert [tabq.run(verb).stderr for verb in ("ls", "status")] == ["", ""]


def test_the_markdown_manual_has_every_verb_option_and_example(tabq):
    verbs = re.findall(r"^  (\w+) +[A-Z]", tabq.run("--help").stdout, re.M)
    index, *sections = tabq.run("man", "--markdown", "verbs").stdout.split("\n## ")
    assert re.findall(r"\(#(\w+)\)", index) == verbs
    for verb, section in zip(verbs, sections, strict=True):
        assert section.startswith(verb + "\n")
        options, examples = tabq.run(verb, "--help").stdout.split("\nOptions:")[1].split("\nExamples:\n")
        rows = re.findall(r"^\| (?:`-\w`, )?`(--[\w-]+).*", section, re.M)
        assert [*rows, "--help"] == re.findall(r"^  (?:-\w,| {3}) (--[\w-]+)", options, re.M)
        assert all(example.strip() in section for example in examples.splitlines())
        assert all(len(re.findall(r"(?<!\\)\|", row)) == 3 for row in re.findall(r"^\|.*", section, re.M))


def test_the_markdown_manual_has_the_settings_and_defaults_of_a_new_tab(tabq):
    rows = re.findall(r"^\| `(.+?)` \| (.+?) \|", tabq.run("man", "--markdown", "settings").stdout, re.M)
    tabq.run("pause")
    assert dict(rows) == {name: f"`{value}`" if value else "none" for name, value in tabq.json("set").items()}
