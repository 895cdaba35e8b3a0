"""The install rules, and how tabq finds its parts. tests/packages/run tests the packages."""

import json
import shlex
import shutil
import subprocess

import pytest

from support.instance import BUILD_DIR, ROOT

EXAMPLES = ROOT / "examples"
JOBS = "done: resize a.png\ndone: resize b.png\n"


def run(*argv, env=None, cwd=None):
    done = subprocess.run(argv, env=env, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after the install, as nothing but the systemd unit may depend on where it is."""
    first = tmp_path_factory.mktemp("install") / "first"
    run("cmake", "--install", BUILD_DIR, "--prefix", first)
    assert (
        f'ExecStart="{first}/bin/tabq" broker start' in (first / "lib/systemd/user/tabq.service").read_text()
    )
    return first.rename(first.with_name("a prefix"))


@pytest.fixture
def alone(tabq, tmp_path):
    """A tabq that came with no parts."""
    (tmp_path / "bin").mkdir()
    shutil.copy(BUILD_DIR / "bin" / "tabqd", tmp_path / "bin")
    tabq.program = shutil.copy(tabq.program, tmp_path / "bin")
    return tabq


def test_the_unit_is_installed_enabled_where_systemd_looks_under_any_prefix(tmp_path):
    run("cmake", "--install", BUILD_DIR, "--prefix", tmp_path, "--component", "service")
    wanted = tmp_path / "share/systemd/user/default.target.wants/tabq.service"
    assert wanted.exists()
    assert wanted.resolve() == tmp_path / "lib/systemd/user/tabq.service"


def test_an_installed_tabq_finds_its_broker_and_parts(tabq, prefix):
    tabq.program = prefix / "bin" / "tabq"
    assert "SERVICE/INSTANCE/EVENT" in tabq.run("bridge", "iceoryx", "--to", "x", status=2).stderr
    assert "cannot open a window" in tabq.run("popup", env={"QT_QPA_PLATFORM": "xcb"}, status=1).stderr
    tabq.run("broker", "stop")
    tabq.env["PATH"] = "/nonexistent"
    tabq.add("a")
    assert tabq.texts() == ["a"]
    assert "needs Node 18" in tabq.run("web", status=1).stderr


def test_the_installed_clients_find_their_library(tabq, prefix):
    parts = prefix / "lib" / "tabq"
    env = {**tabq.env, "PATH": "/nonexistent", "PYTHONPATH": str(parts / "python")}
    run(shutil.which("node"), "-e", "require('tabq').open('test').push('a')", env=env, cwd=parts / "panel")
    tabq.run("broker", "stop")
    assert run("/usr/bin/python3", "-c", "import tabq; print(tabq.open('test').pop().text)", env=env) == "a\n"


def test_find_package(tabq, prefix, tmp_path):
    run("cmake", "-S", EXAMPLES, "-B", tmp_path / "built", f"-DCMAKE_PREFIX_PATH={prefix}")
    for program in ("example_c", "example_cpp"):
        run("cmake", "--build", tmp_path / "built", "--target", program)
        assert run(tmp_path / "built" / program, env=tabq.env) == JOBS


@pytest.mark.parametrize(("package", "compile"), [("tabq", "cc c.c"), ("tabq-cpp", "c++ -std=c++20 cpp.cpp")])
def test_pkg_config(tabq, prefix, tmp_path, package, compile):
    [folder] = prefix.glob("lib*/**/pkgconfig")
    env = {**tabq.env, "PKG_CONFIG_PATH": str(folder), "LD_LIBRARY_PATH": str(folder.parent)}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", package, env=env))
    run(*compile.split(), *flags, "-o", tmp_path / "program", env=env, cwd=EXAMPLES)
    assert run(tmp_path / "program", env=env) == JOBS


def test_the_manual_and_completions_are_installed(tabq, prefix):
    share = prefix / "share"
    assert (share / "man/man1/tabq.1").read_text() == tabq.run("man").stdout
    for shell, path in [
        ("bash", "bash-completion/completions/tabq"),
        ("zsh", "zsh/site-functions/_tabq"),
        ("fish", "fish/vendor_completions.d/tabq.fish"),
    ]:
        assert (share / path).read_text() == tabq.run("completions", shell).stdout


@pytest.mark.parametrize(
    ("verb", "way"),
    [
        (["popup"], "wheel"),
        (["web"], "npm package"),
        (["bridge", "iceoryx"], "libiceoryx-posh-dev"),
        (["ls", "--hub", "127.0.0.1"], "libnats-dev"),
    ],
)
def test_a_missing_part_says_how_to_get_it(alone, verb, way):
    assert way in alone.run(*verb, status=1).stderr


def test_a_python_without_qt_is_named(tabq):
    said = tabq.run("popup", env={"TABQ_PYTHON": "/bin/false"}, status=1).stderr
    assert "/bin/false lacks" in said
    assert "python3-pyqt6" in said


def test_the_popup_gets_its_tab_and_options_and_none_of_the_folders_modules(alone, tmp_path):
    popup = tmp_path / "lib" / "tabq" / "python" / "tabq_popup.py"
    popup.parent.mkdir(parents=True)
    popup.write_text("import json, os, sys; print(json.dumps([os.environ['TABQ_PROGRAM'], *sys.argv[1:]]))")
    for module in ("json", "runpy", "PyQt6"):
        (alone.cwd / f"{module}.py").write_text("raise SystemExit('the user\\'s own module ran')")
    del alone.env["TABQ_TAB"]
    given = json.loads(alone.run("popup", "--on-stop", "--theme", "dark").stdout)
    assert given == [alone.program, "--on-stop", "--tab=work", "--theme=dark"]
