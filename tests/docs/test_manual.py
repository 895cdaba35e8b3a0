"""The manual agrees with the product."""

import re
import shutil
import subprocess

import pytest

from support.instance import BUILD_DIR, ROOT
from support.process import TIMEOUT_S

DOCS = ROOT / "docs"


@pytest.mark.parametrize("page", sorted(path.stem for path in (DOCS / "reference").iterdir()))
def test_a_generated_page_is_current(page, tmp_path):
    if page == "http" and not (BUILD_DIR / "panel/server.cjs").exists():
        pytest.skip("the panel is not built")
    subprocess.run([ROOT / "scripts/reference", "--into", tmp_path, page], check=True)
    committed = (DOCS / "reference" / f"{page}.md").read_text()
    assert committed == (tmp_path / f"{page}.md").read_text(), "run scripts/reference"


def test_the_first_session_goes_as_the_page_says(tabq):
    queue, why, mend = re.findall(r"```(?:sh|console)\n(.*?)```", (DOCS / "start.md").read_text(), re.S)
    tabq.cwd /= "web"
    tabq.cwd.mkdir()
    del tabq.env["TABQ_TAB"]

    def shell(script):
        options = {"env": tabq.env, "cwd": tabq.cwd, "text": True, "timeout": TIMEOUT_S}
        return subprocess.check_output(["sh", "-ec", script], **options)

    tabq.start("run", "--", "bash")
    shell(queue)
    tabq.until(lambda ls: ls["hold"] == "stopped")
    command, shown = why.removeprefix("$ ").split("\n", 1)
    assert re.sub(r"stopped for \w+", "stopped for 4s", shell(command)) == shown
    assert shell(mend).split().count("ok") == 3


def test_the_readmes_night_goes_as_it_says_with_sh_for_an_agent(tabq, repo):
    script = re.search(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    repo.commit({"Makefile": "test:\n\t@true\n"})
    repo.write({"plan.md": "# Plan\n\n- [ ] touch one\n- [ ] touch two\n- [ ] touch three\n"})
    del tabq.env["TABQ_TAB"]
    script = re.sub("-- claude .*", "-- sh", script)
    subprocess.run(["sh", "-ec", script], env=tabq.env, cwd=tabq.cwd, timeout=TIMEOUT_S, check=True)
    assert repo.git("ls-files", "one", "two", "three").split() == ["one", "three"]


def test_the_quickstarts_demo_sets_one_item_aside_rejects_one_and_accepts_two(tabq, tmp_path):
    # A copy, beside scripts that install and build nothing.
    for name in ("tools/deps", "scripts/build"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).symlink_to(shutil.which("true"))
    demo = shutil.copy(ROOT / "tools/quickstart", tmp_path / "tools")
    # The demo must keep off the user's hub. Any use of this one would be refused.
    env = tabq.env | {"TABQ_BUILD_DIR": str(BUILD_DIR), "TABQ_HUB": "no hub!"}
    shown = subprocess.check_output([demo], env=env, text=True, timeout=TIMEOUT_S)
    assert re.search(r"\$ tabq review\n *3 +check-failed", shown)
    assert "$ ls\nbread.txt\nfruit.txt\nplan.md\n" in shown


@pytest.mark.parametrize(("enum", "page"), [("Hold", "troubleshooting.md"), ("Outcome", "start.md")])
def test_a_table_explains_each_hold_and_outcome(enum, page):
    header = re.sub("//.*", "", (ROOT / "shm/types/include/tabq/types.hpp").read_text())
    names = re.findall(r"[a-z_]+", re.search(rf"enum class {enum} .*?{{(.*?)}}", header, re.S)[1])
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", (DOCS / page).read_text(), re.M))
    assert sorted(re.findall(r"`(.*?)`", first_cells)) == sorted(name.replace("_", "-") for name in names)


def test_each_message_that_troubleshooting_quotes_is_in_the_source():
    folders = ("shm", "broker", "clients/cpp", "tools/cli_common")
    source = "".join(path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.?pp"))
    # Without comments, and with adjacent string literals joined.
    code = re.sub(r'//.*|"\s+"', "", source)
    headings = "".join(re.findall(r"^###.*", (DOCS / "troubleshooting.md").read_text(), re.M))
    quotes = re.findall(r'"(.*?)"', headings)
    assert len(quotes) > 8
    assert [quote for quote in quotes if not re.search(re.escape(quote).replace("…", "{}"), code)] == []


def test_the_written_manual_stays_under_15000_words():
    assert sum(len(page.read_text().split()) for page in [ROOT / "README.md", *DOCS.glob("*.md")]) < 15_000
