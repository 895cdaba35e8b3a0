"""A D-Bus of the test's own, and programs that serve on it."""

import contextlib
import subprocess

from support.process import Lines

# It names no folder of services, so the bus can start nothing that is installed on the machine.
BUS_CONFIG = """<busconfig><type>session</type><listen>{address}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


@contextlib.contextmanager
def serving(*command):
    """Gives the lines that follow the first, which says that the program is ready."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, env={"PATH": "/usr/bin:/bin"}) as process:
        try:
            lines = Lines(process.stdout)
            assert lines.next(), f"{command[0]} did not start"
            yield lines
        finally:
            process.kill()


@contextlib.contextmanager
def private_bus(tabq):
    """Gives its address."""
    address = f"unix:path={tabq.runtime_dir}/bus"
    config = tabq.home / "bus.conf"
    config.write_text(BUS_CONFIG.format(address=address))
    with serving("dbus-daemon", f"--config-file={config}", "--print-address"):
        yield address
