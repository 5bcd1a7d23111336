import gzip
import time
import traceback
from datetime import UTC, datetime, timedelta

import pytest

from babysit.demo.github.wire import Response, respond
from babysit.github import client as client_module
from babysit.github import read, write
from babysit.github.address import Address, Server
from babysit.github.client import Client
from babysit.github.errors import GitHubError, NotFound, RateLimited, Refused, Unauthorized, Unavailable

TOKEN = "sample-secret"
BRANCH = "/repos/acme/widgets/branches/main"


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (401, Unauthorized),
        (403, Refused),
        (404, NotFound),
        (422, Refused),
        (429, RateLimited),
        (502, Unavailable),
    ],
)
def test_each_status_has_its_kind_of_error(hub, api, status, error):
    hub.fail("", status)
    with pytest.raises(error) as caught:
        api.rest("GET", BRANCH)
    assert caught.value.status == status


@pytest.mark.parametrize("how", ["drop", "hang", "drip", "errors", "garbage"])
def test_no_usable_answer_is_unavailable_and_soon(hub, how):
    hub.fail("Viewer", how=how)
    started = time.monotonic()
    with Client(Server.parse(hub.url), hub.token, seconds=0.2) as api, pytest.raises(Unavailable):
        read.viewer(api)
    assert time.monotonic() - started < 5


def test_a_server_that_is_down_is_unavailable_until_it_is_back(hub, api):
    read.viewer(api)
    hub.stop()
    with pytest.raises(Unavailable, match="could not be reached"):
        read.viewer(api)
    hub.start()
    assert read.viewer(api) == hub.viewer


@pytest.mark.parametrize("token", ["", " \n", "sample\nsecret", "sample-sécret"])
def test_a_missing_or_malformed_token_is_never_sent(hub, token):
    with pytest.raises(Unauthorized, match="GITHUB_TOKEN"):
        read.viewer(Client(Server.parse(hub.url), token))
    assert hub.requests == []


@pytest.mark.parametrize("resource", ["core", "graphql"])
def test_a_spent_quota_lasts_until_its_reset(hub, api, repo, resource):
    call = {"core": lambda: api.rest("GET", BRANCH), "graphql": lambda: read.viewer(api)}[resource]
    hub.set_remaining(resource, 1)
    call()
    assert (api.quotas[resource].limit, api.quotas[resource].remaining) == (5000, 0)
    with pytest.raises(RateLimited) as caught:
        call()
    assert caught.value.until == api.quotas[resource].resets_at == hub.quotas[resource].resets_at

    hub.now = lambda: caught.value.until
    call()


def test_the_secondary_limit_lasts_as_long_as_github_says_or_a_minute(hub, api):
    hub.fail("Viewer", how="secondary", seconds=300)
    hub.fail("Viewer", how="errors", message="You have exceeded a secondary rate limit.")
    for seconds in (300, 60):
        with pytest.raises(RateLimited) as caught:
            read.viewer(api)
        assert abs(caught.value.until - datetime.now(UTC) - timedelta(seconds=seconds)).total_seconds() < 5


@pytest.mark.parametrize(
    "document",
    [[], None, {}, {"data": None}, {"errors": ["odd"]}, {"data": {"viewer": {}, "node": {"id": 1}}}],
)
def test_an_answer_of_the_wrong_shape_is_unavailable(stub, document):
    with pytest.raises(Unavailable):
        read.snapshot(Client(stub(lambda request: respond(document)), TOKEN), Address("a", "b", 1), "PR_1")


def test_partial_data_with_errors_is_not_taken(stub):
    document = {"data": {"viewer": {"login": "sample"}}, "errors": [{"message": "Timed out"}]}
    with pytest.raises(Unavailable, match="Timed out"):
        read.viewer(Client(stub(lambda request: respond(document)), TOKEN))


def test_size_is_limited_after_decompression(stub, monkeypatch):
    monkeypatch.setattr(client_module, "MAX_BYTES", 100_000)

    def zipped(request):
        body = b'"%b"' % (b"a" * int(request.query["size"]))
        return Response(200, gzip.compress(body), {"Content-Encoding": "gzip"})

    api = Client(stub(zipped), TOKEN)
    assert len(api.rest("GET", "/?size=90000")) == 90_000
    with pytest.raises(Unavailable, match="over the limit"):
        api.rest("GET", "/?size=900000")


@pytest.mark.usefixtures("memory_ceiling")
def test_a_list_that_never_ends_is_given_up(stub, monkeypatch):
    monkeypatch.setattr(client_module, "MAX_PAGES", 3)
    server = stub(lambda request: respond([1], headers={"Link": f'<{request.target}>; rel="next"'}))
    with pytest.raises(Unavailable, match="did not end"):
        Client(server, TOKEN).rest_list("/items")


@pytest.mark.parametrize(("status", "header"), [(200, "Link"), (301, "Location"), (307, "Location")])
def test_the_api_cannot_send_the_token_to_another_origin(stub, status, header):
    visits = []
    other = stub(lambda request: visits.append(request) or respond([]))
    value = f'<{other.rest}/items>; rel="next"' if header == "Link" else f"{other.rest}/items"
    with pytest.raises(Unavailable):
        Client(stub(lambda request: respond([], status, {header: value})), TOKEN).rest_list("/items")
    assert visits == []


def test_netrc_neither_replaces_the_token_nor_signs_a_download(stub, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login sample password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("no_proxy", "*")
    signed = []

    def recording(response):
        return stub(lambda request: signed.append(request.headers["Authorization"]) or response)

    storage = recording(Response(200, b"log"))
    api = Client(recording(Response(302, headers={"Location": f"{storage.url}/log"})), TOKEN)
    api._transport.trust_env = True  # as it is for any server that is not on loopback
    log = bytearray()
    read.job_log(api, "acme/widgets", 1, log.extend)
    assert log == b"log"
    assert signed == [f"Bearer {TOKEN}", None]


@pytest.mark.parametrize("status", [200, 401, 403, 422, 500])
def test_the_token_is_in_no_error_even_if_the_server_repeats_it(stub, status):
    def echo(request):
        said = request.headers["Authorization"]
        return respond({"message": said, "errors": [{"message": said}]}, status)

    with pytest.raises(GitHubError) as caught:
        read.viewer(Client(stub(echo), TOKEN))
    assert TOKEN not in "".join(traceback.format_exception(caught.value))


def test_the_token_is_in_no_url(hub, api, pull, snapshot):
    snapshot(pull)
    read.job_log(api, "acme/widgets", pull.check("tests").number, bytearray().extend)
    assert hub.token not in " ".join(hub.requests)


def test_writes_to_a_real_server_are_a_second_apart(api, pull, monkeypatch):
    pauses = []
    monkeypatch.setattr(Server, "is_loopback", False)
    monkeypatch.setattr(client_module.time, "sleep", pauses.append)
    for body in ("One", "Two"):
        write.comment(api, "acme/widgets", pull.number, body)
    read.viewer(api)
    assert pauses == [0, pytest.approx(1, abs=0.5)]
