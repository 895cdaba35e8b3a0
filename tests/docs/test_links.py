"""Every link, anchor and path that the Markdown or the source names must exist."""

import re
import subprocess

import pytest

from support.instance import ROOT

TOP_FOLDERS = r"(?:\.ci|base|bench|broker|clients|docs|examples|packaging|scripts|shm|tests|tools)"
# A path from the root, unless it goes on with a wildcard, a variable or a placeholder in capitals.
PATH = re.compile(
    rf"(?<![\w/.$}}-]){TOP_FOLDERS}/[a-z0-9_./-]*(?:README\.md|CMakeLists\.txt)?(?![\w./*{{$-])"
)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)")
COMMENT = re.compile(r'(?:^|\s)(?://|# |/?\*).*|"""(?s:.*?)"""', re.M)
FENCED_CODE = re.compile(r"^ *```.*?^ *```", re.M | re.S)


@pytest.fixture(scope="module")
def texts():
    """The text of each file of the project, by its path."""
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, text=True)
    if listed.returncode != 0:
        pytest.skip("not a git checkout")
    paths = [
        ROOT / name for name in listed.stdout.split("\0") if not re.search(r"/(screens|seeds)/|lock", name)
    ]
    return {
        path: path.read_text(errors="replace") for path in paths if path.is_file() and path.suffix != ".png"
    }


def anchors(text):
    """The anchors that GitHub gives to the headings of a page."""
    headings = re.findall(r"^#+ (.*)", FENCED_CODE.sub("", text), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(texts):
    for page, text in texts.items():
        if page.suffix == ".md":
            for target, anchor in LINK.findall(FENCED_CODE.sub("", text)):
                yield page, (page.parent / target).resolve() if target else page, anchor


def test_each_link_leads_to_a_file_and_a_heading(texts):
    found = list(links(texts))
    assert len(found) > 50
    assert [
        (page, target, anchor)
        for page, target, anchor in found
        if not target.exists() or (anchor and anchor not in anchors(texts[target]))
    ] == []


def test_each_page_and_image_of_the_manual_is_linked_to(texts):
    linked = {target for page, target, _ in links(texts) if target != page}
    assert {path for path in (ROOT / "docs").rglob("*") if path.is_file()} - linked == set()


def test_each_path_in_a_page_or_a_comment_exists(texts):
    named = set()
    for path, text in texts.items():
        prose = LINK.sub("]", text) if path.suffix == ".md" else "\n".join(COMMENT.findall(text))
        named |= {(path, name.rstrip(".")) for name in PATH.findall(prose)}
        # Outside the tests, whose data name all sorts of files, messages and manifests count too.
        if ROOT / "tests" not in path.parents:
            named |= {(path, name) for name in re.findall(r"(?<![\w/])docs/[\w/-]+\.md", text)}
    assert len(named) > 100
    assert (
        sorted((str(path.relative_to(ROOT)), name) for path, name in named if not (ROOT / name).exists())
        == []
    )
