"""The panel's build step, when npm cannot fetch its packages."""

import shutil
import subprocess

from support.instance import ROOT


def test_a_failing_npm_stops_no_build_and_leaves_no_stale_panel(tmp_path):
    for name in ("build", "install", "package-lock.json"):
        shutil.copy(ROOT / "tools/panel" / name, tmp_path)
    panel = tmp_path / "panel"
    panel.mkdir()
    (panel / "server.cjs").touch()
    done = subprocess.run([tmp_path / "build", "node", "false", panel], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "npm failed, so the web panel is left out.\n")
    assert not panel.exists()
