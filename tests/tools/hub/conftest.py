import pytest

from support.hub import Relay, Server, Site
from support.network import Network


@pytest.fixture
def start_server(tmp_path):
    servers = []

    def start(**options):
        servers.append(Server(tmp_path / f"server{len(servers)}", **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def site(tmp_path, server):
    made = Site(tmp_path, server.url)
    yield made
    made.close()


@pytest.fixture
def laptop(site):
    return site.laptop


@pytest.fixture
def relay(server):
    made = Relay(server)
    yield made
    made.close()


@pytest.fixture
def network():
    made = Network()
    yield made
    made.close()
