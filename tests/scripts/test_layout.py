"""The rules of the source tree: small folders, each of which sees only the folders that it names."""

import collections
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from support.instance import BUILD_DIR, ROOT

SOURCE_FOLDERS = ["base", "bench", "broker", "clients", "scripts", "shm", "tools"]
MOST_FILES = 25


def source_files():
    for top in SOURCE_FOLDERS:
        for folder, below, names in os.walk(ROOT / top):
            below[:] = [name for name in below if name not in ("node_modules", "__pycache__")]
            yield from (Path(folder, name) for name in names)


def test_no_folder_has_too_many_files():
    counts = collections.Counter(file.parent for file in source_files() if file.name != "CMakeLists.txt")
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES} == {}


def test_no_include_reaches_another_folder_by_a_relative_path():
    """The compiler would find such a header beside the file, whatever the folder's CMakeLists.txt names."""
    relative = [
        f"{file}: {path}"
        for file in source_files()
        if file.suffix in (".cpp", ".hpp") and not file.is_relative_to(ROOT / "bench")
        for path in re.findall(r'#include "(.*/.*)"', file.read_text())
        if (file.parent / path).exists()
    ]
    assert relative == []


def finds_header(folder, header_folder):
    """Whether a file in `folder` could include a header of `header_folder`."""
    target = "tabq_" + folder.replace("/", "_")
    commands = json.loads((BUILD_DIR / "compile_commands.json").read_text())
    compiler, *flags = shlex.split(
        next(each["command"] for each in commands if f"/{target}.dir/" in each["command"])
    )
    header = min((ROOT / header_folder).glob("*.hpp")).relative_to(ROOT)
    done = subprocess.run(
        [compiler, "-E", "-P", "-xc++", "-", *(flag for flag in flags if flag.startswith("-I"))],
        input=f"#if __has_include(<{header}>)\nfound\n#endif\n",
        capture_output=True,
        text=True,
        check=True,
    )
    return "found" in done.stdout


@pytest.mark.parametrize(
    ("folder", "allowed", "refused"),
    [
        ("base/os", "base/text", "shm/types"),
        ("shm/queue", "shm/ring", "shm/turns"),
        ("broker/server", "shm/tab", "clients/cpp"),
        ("tools/attach", "tools/term", "tools/agents"),
        ("tools/agents/terminal", "tools/agents", "tools/runner"),
        ("tools/runner", "tools/agents", "tools/agents/terminal"),
        ("tools/runner", "base/os", "shm/queue"),
    ],
)
def test_a_folder_sees_only_what_it_may_use(folder, allowed, refused):
    assert finds_header(folder, allowed)
    assert not finds_header(folder, refused)


def test_folders_that_use_each_other_are_refused(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(circle NONE)\nset(TABQ_UNITY ON)\n"
        f'include("{ROOT}/scripts/folder.cmake")\nadd_subdirectory(one)\nadd_subdirectory(two)\n'
    )
    for folder, other in [("one", "two"), ("two", "one")]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "empty.hpp").touch()
        (tmp_path / folder / "CMakeLists.txt").write_text(f"tabq_folder(PUBLIC {other})\n")
    done = subprocess.run(["cmake", "-S", tmp_path, "-B", tmp_path / "build"], capture_output=True, text=True)
    assert done.returncode != 0
    assert "one cannot use two" in done.stderr
