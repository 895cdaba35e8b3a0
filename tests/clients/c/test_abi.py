"""The ABI that built programs rely on. It may gain functions and fields, but none may change."""

import ctypes
import json
import re
import subprocess
from pathlib import Path

from support.instance import BUILD_DIR, ROOT

HERE = Path(__file__).parent
LIBRARY = BUILD_DIR / "lib" / "libtabq.so"
HEADER = ROOT / "clients" / "c" / "include" / "tabq.h"


def output(*argv):
    return subprocess.check_output(argv, text=True)


def test_the_exported_names_are_pinned_and_are_those_of_the_header():
    exported = output("nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY).split()
    pinned = (HERE / "exports.txt").read_text().split()
    assert set(exported) - {"TABQ_1"} == set(pinned)
    declared = re.findall(r"^\w[\w *]* (tabq_\w+)\(", HEADER.read_text(), re.MULTILINE)
    assert sorted(declared) == sorted(name.split("@")[0] for name in pinned)


def test_the_soname_has_a_version():
    assert "Library soname: [libtabq.so.1]" in output("readelf", "--dynamic", LIBRARY)


def test_the_header_is_c99_and_no_field_has_moved(tmp_path):
    assert ctypes.sizeof(ctypes.c_void_p) == 8
    checks = [
        f"typedef char {struct}_{field}_has_moved[offsetof({struct}, {field}) == {offset} ? 1 : -1];"
        for struct, fields in json.loads((HERE / "offsets.json").read_text()).items()
        for field, offset in fields.items()
    ]
    (tmp_path / "abi.c").write_text("\n".join([f'#include "{HEADER}"', *checks, ""]))
    output("cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", tmp_path / "abi.c")
