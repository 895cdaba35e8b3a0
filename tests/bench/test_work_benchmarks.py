"""The benchmarks of `tabq work`, at their quick size. No figure is judged, as the machine may be busy."""

import json
import shutil
import subprocess
import sys

import pytest

from support.instance import BUILD_DIR, ROOT

SCRIPTS = ROOT / "bench" / "scripts"


def measure(tabq, name, scripts=SCRIPTS):
    variables = {"TABQ_BUILD_DIR": str(BUILD_DIR), "TABQ_BENCH_SECONDS": "0.1", "TABQ_BENCH_QUICK": "1"}
    command = [sys.executable, "-B", scripts / f"{name.partition('_')[0]}.py", *name.split("/")]
    env = {**tabq.env, **variables, "TABQ_TAB": "bench"}
    return subprocess.run(command, env=env, cwd=tabq.cwd, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("work_item/tabq", {"time_ms", "first_ms", "files"}),
        ("work_item/same-git", {"time_ms", "files"}),
        ("work_item/plain-git", {"time_ms", "first_ms", "files"}),
        ("work_jobs/16", {"time_ms", "items"}),
        ("work_idle/worker", {"cpu_percent", "wake_ups_per_s", "resident_bytes"}),
        ("hub_hosts/8", {"time_ms", "items", "items_per_s"}),
        ("hub_take/100", {"time_ms", "add_ms", "resident_bytes"}),
    ],
)
def test_a_benchmark_lands_its_items_and_gives_its_figures(tabq, name, figures):
    done = measure(tabq, name)
    assert done.returncode == 0, done.stderr
    assert set(json.loads(done.stdout)) == figures


@pytest.mark.parametrize(
    ("peer", "old", "new", "complaint"),
    [
        ("same", "core.fsync=objects,reference,index", "core.fsync=none", "no longer runs the git commands"),
        ("same", "  base=$commit", "  git status -s >&2; base=$commit", "no longer runs the git commands"),
        ("plain", "git update-ref", ": git update-ref", "the 0 commits that landed are not those"),
    ],
    ids=["syncs less", "runs more", "lands nothing"],
)
def test_a_loop_that_does_other_work_than_tabq_fails(tabq, tmp_path, peer, old, new, complaint):
    scripts = shutil.copytree(SCRIPTS, tmp_path / "scripts")
    loop = scripts / f"{peer}_git_loop.sh"
    assert old in loop.read_text()
    loop.write_text(loop.read_text().replace(old, new))
    done = measure(tabq, f"work_item/{peer}-git", scripts)
    assert done.returncode == 1
    assert complaint in done.stderr
