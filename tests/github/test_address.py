import subprocess
import sys

import pytest

from babysit.errors import Problem
from babysit.github.address import Address, Server, parse_pull, parse_repository

GITHUB = Server.parse("https://github.com")


@pytest.mark.parametrize(
    ("url", "rest", "graphql"),
    [
        (" https://WWW.GitHub.com:443/ ", "https://api.github.com", "https://api.github.com/graphql"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"),
        ("https://git.example", "https://git.example/api/v3", "https://git.example/api/graphql"),
        ("http://localhost:81", "http://localhost:81/api/v3", "http://localhost:81/api/graphql"),
        ("http://[::1]:81", "http://[::1]:81/api/v3", "http://[::1]:81/api/graphql"),
    ],
)
def test_each_kind_of_server_has_its_own_endpoints(url, rest, graphql):
    server = Server.parse(url)
    assert (server.rest, server.graphql) == (rest, graphql)
    assert server.remote("acme/widgets") == f"{server.url}/acme/widgets.git"


@pytest.mark.parametrize(
    "url",
    [
        "",
        "git.example",
        "ftp://git.example",
        "http://git.example",
        "http://127.0.0.1.example",
        "https://git.example/api/v3",
        "https://git.example:port",
        "https://sample:secret@git.example",
    ],
)
def test_a_bad_server_is_refused_by_the_variables_name(url):
    with pytest.raises(Problem, match="GITHUB_SERVER_URL") as caught:
        Server.parse(url)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "https://github.com/acme/widgets/pull/12",
        "  https://github.com/acme/widgets/pull/12/ \n",
        "https://github.com/acme/widgets/pull/12/files?w=1#diff-abc",
        "https://github.com/acme/widgets/pull/12#discussion_r5",
        "HTTPS://GitHub.com/acme/widgets/PULL/12",
        "http://www.github.com/acme/widgets/pull/12.diff",
        "github.com/acme/widgets/pull/12",
        "acme/widgets/pull/12",
        "acme/widgets#12",
        "acme/widgets #12",
    ],
)
def test_a_pull_request_is_understood_however_it_was_pasted(text):
    assert parse_pull(text, GITHUB) == Address("acme", "widgets", 12)


def test_a_port_is_part_of_the_host():
    server = Server.parse("http://127.0.0.1:8123")
    assert parse_pull("127.0.0.1:8123/acme/a.js/pull/1", server).repository == "acme/a.js"
    with pytest.raises(Problem, match="set up for"):
        parse_pull("http://127.0.0.1:8124/acme/a.js/pull/1", server)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("https://git.example/acme/widgets/pull/12", "GITHUB_SERVER_URL"),
        ("https://github.com@git.example/acme/widgets/pull/12", "is on git.example"),
        ("https://github.com/acme/widgets/issues/12", "an issue"),
        ("https://github.com/acme/widgets", "Paste one like"),
        ("https://github.com/acme/../pull/12", "Paste one like"),
        ("https://github.com/acme/widgets/pull/12x", "Paste one like"),
        ("acme/widgets#0", "Paste one like"),
        ("acme/widgets#99999999999", "Paste one like"),
        ("https://[", "Paste one like"),
        ("what is this?", "Paste one like"),
        ("", "Paste one like"),
    ],
)
def test_anything_else_gets_a_remedy(text, remedy):
    with pytest.raises(Problem, match=remedy):
        parse_pull(text, GITHUB)


@pytest.mark.parametrize(
    "text", [" acme/widgets ", "https://github.com/acme/widgets.git", "github.com/acme/widgets/pulls?q=a"]
)
def test_a_repository_is_understood_by_name_or_address(text):
    assert parse_repository(text, GITHUB) == "acme/widgets"


@pytest.mark.parametrize("text", ["acme", "acme/..", "acme/...git", "https://git.example/acme/widgets"])
def test_what_is_no_repository_here_is_refused(text):
    with pytest.raises(Problem):
        parse_repository(text, GITHUB)


@pytest.mark.slow
def test_addresses_and_errors_load_without_requests():
    code = "import sys, babysit.github.address, babysit.github.errors; sys.exit('requests' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
