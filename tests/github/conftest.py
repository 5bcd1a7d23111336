import threading

import pytest

from babysit.demo.github.server import Server as HttpServer
from babysit.github import read
from babysit.github.address import Address, Server
from babysit.github.client import Client


@pytest.fixture
def repo(hub):
    return hub.repository("acme/widgets", {"app.py": "one\ntwo\nthree\n"})


@pytest.fixture
def pull(repo):
    return repo.open_pull("Add four", {"app.py": "one\ntwo\nthree\nfour\n"})


@pytest.fixture
def api(hub):
    with Client(Server.parse(hub.url), hub.token) as client:
        yield client


@pytest.fixture
def snapshot(api):
    def snapshot(pull):
        return read.snapshot(api, Address(*pull.repository.name.split("/"), pull.number))

    return snapshot


@pytest.fixture
def stub():
    """Start a server with a function from request to response, for answers that GitHub should never give."""
    servers = []

    def start(answer):
        servers.append(server := HttpServer(0, answer, threading.Event()))
        server.start()
        return Server.parse(f"http://127.0.0.1:{server.server_address[1]}")

    yield start
    for server in servers:
        server.stop()
