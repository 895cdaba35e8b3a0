"""How tools/deps chooses its way, with scripts for the package managers. tests/systems has the real apt."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support.instance import ROOT

# Each has `make` installed and nothing else, and refuses to install the packages that match $REFUSED.
INSTALL = 'echo "${0##*/} $*" >> "$HOME/calls"; case " $* " in *" "$REFUSED" "*) exit 1 ;; esac'
MANAGERS = {
    "apt": {
        "apt-get": INSTALL,
        "apt-cache": 'case $2 in *16*) echo "Candidate: (none)" ;; *) echo "Candidate: 1" ;; esac',
        "dpkg-query": 'case "$*" in *" dpkg" | *" make") echo installed ;; *) exit 1 ;; esac',
    },
    "dnf": {"dnf": INSTALL, "rpm": 'case "$*" in *" make") ;; *) exit 1 ;; esac'},
    "pacman": {"pacman": f'if [ "$1" = --deptest ]; then [ "$2" = make ]; exit; fi; {INSTALL}'},
}
CONDA = 'echo "${0##*/} $*" >> "$HOME/calls"; mkdir -p "$5/conda-meta"'


class System:
    """A checkout, and a PATH with only the basic tools and what a test adds."""

    def __init__(self, folder):
        self.home, self.bin, self.checkout = folder, folder / "bin", folder / "checkout"
        self.environment = folder / ".local/share/tabq/conda"
        self.bin.mkdir()
        for folder in ("tools", "scripts"):
            (self.checkout / folder).mkdir(parents=True)
        for file in ("tools/deps", "scripts/conda.sh", "scripts/packages.txt", "environment.yml"):
            shutil.copy(ROOT / file, self.checkout / file)
        for name in (
            "awk",
            "bash",
            "cmp",
            "cp",
            "dirname",
            "env",
            "ln",
            "mkdir",
            "realpath",
            "sort",
        ):
            (self.bin / name).symlink_to(shutil.which(name))
        self.add(id="echo 1000", sudo='exec "$@"', getconf="echo glibc 2.41", true="")

    def add(self, **scripts):
        for name, script in scripts.items():
            (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.bin / name).chmod(0o755)

    def deps(self, *groups, status=0, **env):
        """Returns what it said, and leaves the managers' command lines in `calls`."""
        (self.home / "calls").write_text("")
        env = {"PATH": str(self.bin), "HOME": str(self.home), "REFUSED": "-", **env}
        done = subprocess.run(
            [self.checkout / "tools/deps", *groups], env=env, capture_output=True, text=True
        )
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        self.calls = [line.split() for line in (self.home / "calls").read_text().splitlines()]
        return done.stderr


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


@pytest.mark.parametrize(
    ("manager", "command", "packages"),
    [
        ("apt", "install", {"g++", "libfmt-dev"}),
        ("dnf", "install", {"gcc-c++", "fmt-devel"}),
        ("pacman", "--sync", {"gcc", "fmt"}),
    ],
)
def test_it_installs_only_what_is_missing_by_the_systems_names(system, manager, command, packages):
    system.add(**MANAGERS[manager], micromamba=CONDA)
    system.deps("build")
    assert {command, *packages} <= set(system.calls[-1])
    assert "make" not in system.calls[-1]
    assert not system.environment.exists()


def test_apt_takes_the_first_choice_that_it_has(system):
    system.add(**MANAGERS["apt"])
    system.deps("sanitize")
    assert system.calls[-1][-2:] == ["clang", "libclang-rt-dev"]


@pytest.mark.parametrize("manager", MANAGERS)
def test_an_optional_group_that_fails_stops_nothing(system, manager):
    system.add(**MANAGERS[manager])
    said = system.deps("node", "build", REFUSED="npm")
    assert "Going on without the packages for the Node client" in said
    assert "cmake" in system.calls[-1]


def test_a_node_from_elsewhere_is_left_alone(system):
    system.add(**MANAGERS["apt"], node="", npm="")
    system.deps("node")
    assert system.calls == []


@pytest.mark.skipif(Path("/usr/share/nodejs/node-addon-api").exists(), reason="the system has the package")
def test_node_addon_api_comes_from_npm_once_if_the_system_lacks_it(system):
    package = system.checkout / "node_modules/node-addon-api"
    npm = f'echo "npm $1" >> "$HOME/calls"; mkdir -p {package}; : > {package}/napi.h'
    system.add(**MANAGERS["apt"], node="", npm=npm)
    shutil.copy(ROOT / "package-lock.json", system.checkout)
    assert (system.deps("node"), system.calls) == ("", [["npm", "ci"]])
    assert (system.deps("node"), system.calls) == ("", [])


NO_OTHER_WAY = {
    "no root": ({**MANAGERS["apt"], "sudo": "exit 1"}, "-", "sudo is missing or refuses"),
    "an old system": ({**MANAGERS["apt"], "getconf": "echo glibc 2.35"}, "-", "too old"),
    "an unknown system": ({}, "-", "does not know this system's names for: g++"),
    "a missing package": (MANAGERS["dnf"], "cli11-devel", "Installing gcc-c++"),
}


@pytest.mark.parametrize("conda", ["micromamba", "conda"])
@pytest.mark.parametrize("trouble", NO_OTHER_WAY)
def test_with_no_other_way_it_uses_conda_or_says_why_it_cannot(system, trouble, conda):
    programs, refused, reason = NO_OTHER_WAY[trouble]
    system.add(**programs)
    said = system.deps("build", status=1, REFUSED=refused)
    assert reason in said
    assert "no micromamba or conda" in said

    system.add(**{conda: CONDA})
    system.deps("build", REFUSED=refused)
    assert system.calls[-1][:3] == [conda, "env", "create"]
    assert (system.checkout / "build-conda").resolve() == system.environment


def test_a_checkout_stays_with_conda_and_follows_changes_to_its_file(system):
    system.add(**MANAGERS["apt"], micromamba=CONDA)
    system.deps("build", TABQ_DEPS="conda")
    system.deps("build")
    assert system.calls == []
    with (system.checkout / "environment.yml").open("a") as file:
        file.write("  - another\n")
    system.deps("build")
    assert [call[:3] for call in system.calls] == [["micromamba", "env", "update"]]


def test_it_can_be_told_to_install_nothing(system):
    system.add(**MANAGERS["apt"])
    system.deps("build", "test", TABQ_DEPS="none")
    assert system.calls == []


def test_bad_usage(system):
    assert "groups: build node" in system.deps("bulid", status=2)
    assert "TABQ_DEPS=apt|" in system.deps("build", status=2, TABQ_DEPS="brew")
