"""Two ways to lose, at a power cut, what was not synced. cut() comes while all processes are stopped, and
restart() once they have ended.
"""

import fcntl
import os
import struct
import subprocess
import time
from pathlib import Path

# From <linux/ext4.h>.
EXT4_IOC_SHUTDOWN = 0x8004587D
EXT4_GOING_FLAGS_LOGFLUSH, EXT4_GOING_FLAGS_NOLOGFLUSH = 1, 2
WRITEBACK_AGE_S = 30


class Ext4Disks:
    """The state directory and the repository are each an ext4 image, so that each needs its own syncs.

    With noauto_da_alloc, a file that was renamed into place with no sync is empty after the cut.
    """

    name = "ext4 images, shut down with no flush of their data"

    def __init__(self, tabq):
        """Raises OSError or CalledProcessError where the images cannot be mounted."""
        self._images = {folder: folder.with_suffix(".ext4") for folder in (tabq.state_dir, tabq.cwd)}
        try:
            for folder, image in self._images.items():
                folder.mkdir(exist_ok=True)
                _run("mkfs.ext4", "-q", "-b", "4096", "-N", "100000", image, "1G")
                self._mount(folder)
                (folder / "lost+found").rmdir()
                folder.chmod(0o700)
        except BaseException:
            self.close()
            raise

    def _mount(self, folder):
        _run("mount", "-t", "ext4", "-o", "loop,noauto_da_alloc,noinit_itable", self._images[folder], folder)

    def sync(self):
        _run("sync", "--file-system", *self._images)

    def cut(self, journal_committed):
        """ext4 commits its journal every few seconds. That saves the changes to names, but not to data."""
        how = EXT4_GOING_FLAGS_LOGFLUSH if journal_committed else EXT4_GOING_FLAGS_NOLOGFLUSH
        for folder, image in self._images.items():
            fd = os.open(folder, os.O_RDONLY)
            try:
                # On any other file system, this would be a disaster.
                device = os.fstat(fd).st_dev
                backing = Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/loop/backing_file")
                if not image.samefile(backing.read_text().strip()):
                    raise RuntimeError(f"{folder} is not on {image}")
                fcntl.ioctl(fd, EXT4_IOC_SHUTDOWN, struct.pack("I", how))
            finally:
                os.close(fd)

    def restart(self):
        for folder, image in self._images.items():
            _run("umount", folder)
            # A mount namespace made meanwhile keeps the dead file system, and the same file would mount it.
            _run("cp", "--sparse=always", image, image.with_suffix(".copy"))
            image.with_suffix(".copy").replace(image)
            self._mount(folder)

    def close(self):
        for folder, image in self._images.items():
            if folder.is_mount():
                _run("umount", folder)
            image.unlink(missing_ok=True)


class SimulatedDisks:
    """Empties the files that tabq and git never sync, unless the kernel would have written them by now."""

    name = "simulated, by emptying the workspaces' new files and the reflogs"

    def __init__(self, tabq):
        self._tabq = tabq

    def sync(self):
        pass

    def cut(self, journal_committed):
        pass

    def restart(self):
        unsynced = [
            *self._tabq.state_dir.glob("work/*/workspaces"),
            self._tabq.cwd / ".git/logs/refs/heads/tabq",
        ]
        for path in [path for folder in unsynced for path in folder.rglob("*")]:
            if (
                path.is_file()
                and not path.is_symlink()
                and time.time() - path.stat().st_mtime < WRITEBACK_AGE_S
            ):
                mode = path.stat().st_mode
                path.chmod(0o600)
                os.truncate(path, 0)
                path.chmod(mode)

    def close(self):
        pass


def _run(*command):
    subprocess.run(command, check=True, capture_output=True)
