import pytest

from tools.popup.desktop import Desktop
from tools.top.conftest import start_agent  # noqa: F401


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    with Desktop(tmp_path_factory.mktemp("desktop")) as started:
        yield started


@pytest.fixture
def open_popup(tabq, desktop):
    desktop.xdotool("mousemove", 0, 0)
    yield lambda *options, **more: desktop.open(tabq, *options, **more)
    desktop.close_popups()
