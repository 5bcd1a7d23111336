"""What is out of reach from inside the two real sandboxes."""

import socket
import tempfile
from pathlib import Path

import pytest

from babysit.sandbox.values import SandboxError


@pytest.fixture(params=["bubblewrap", "docker"])
def name(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["running", "installing"])
def installing(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["plain", "with-mounts"])
def mounts(request, folder, tool):
    return {"tools": {"greeter": tool}, "work": folder("work"), "reports": folder("reports")} if request.param else {}


def test_is_not_root_and_has_no_capabilities(run, installing):
    lines = run("id -un; cat /proc/self/status", installing=installing).output.splitlines()
    status = dict(line.split(":\t") for line in lines[1:] if ":\t" in line)

    assert lines[0] == "sandbox"
    assert "0" not in status["Uid"].split() + status["Gid"].split()
    assert {int(value, 16) for key, value in status.items() if key.startswith("Cap")} == {0}
    assert status["NoNewPrivs"] == "1"


def test_the_hosts_secrets_are_out_of_sight(run, dependencies, installing, mounts, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "canary")
    monkeypatch.setenv("PIP_INDEX_URL", "https://user:canary@index.invalid/simple")
    in_data = dependencies.with_name("database")
    in_data.write_text("canary")
    beside_mounts = "{$DEPS,$WORK,$HOME,/reports,/tools,/tools/greeter}/../database"

    with tempfile.NamedTemporaryFile(dir=Path.home(), prefix=".babysit-test-") as in_home:
        Path(in_home.name).write_text("canary")
        Path(in_home.name).chmod(0o644)
        result = run(
            f"cat {in_home.name} '{in_data}' {beside_mounts} /proc/*/environ /babysit/environment;"
            "echo; echo sockets: $(find /run /var /tmp -type s 2>/dev/null)",
            dependencies=dependencies,
            installing=installing,
            **mounts,
        )

    assert "canary" not in result.output
    assert result.output.endswith("sockets:\n")


def test_has_a_loopback_of_its_own_and_no_other_network(run, mounts):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = f"""
import socket
address = ("localhost", {listener.getsockname()[1]})
print("host", socket.socket().connect_ex(address) == 0)
own = socket.create_server(address)
print("own", socket.socket().connect_ex(address) == 0)
print("routes", len(open("/proc/net/route").readlines()[1:]))
"""
        assert run(f"python3 -c '{script}'", **mounts).output == "host False\nown True\nroutes 0\n"


def test_the_names_of_services_lead_to_its_own_loopback(run):
    names = ("postgres", "my_cache", "db.internal")
    script = "import socket, sys; print(*map(socket.gethostbyname, sys.argv[1:]))"

    result = run(f"python3 -c '{script}' localhost {' '.join(names)}", hosts=names)

    assert result.output.split() == ["127.0.0.1"] * 4


def test_an_install_has_the_network_and_the_hosts_settings_for_it(run, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "https://index.invalid/simple")
    command = 'echo $PIP_INDEX_URL; grep -m1 BEGIN "$PIP_CERT"; grep -om1 nameserver /etc/resolv.conf'

    result = run(f"{command}; test $(wc -l </proc/net/route) -gt 1", installing=True)

    assert result.output == "https://index.invalid/simple\n-----BEGIN CERTIFICATE-----\nnameserver\n"
    assert result.exit_code == 0


def test_only_its_own_folders_are_writable(run, dependencies):
    folders = "/ /usr /etc /dev /var /babysit $DEPS $WORK $HOME /tmp"

    result = run(f"for f in {folders}; do touch $f/new 2>/dev/null && echo $f; done", dependencies=dependencies)

    assert result.output.split() == ["/work", "/home/sandbox", "/tmp"]
    assert list(dependencies.iterdir()) == []


def test_tools_are_read_only(run, tool, installing):
    command = "cd /tools/greeter; ./greet; { touch new ../new; echo changed >greet; rm greet; } 2>/dev/null; ls . .."

    result = run(command, tools={"greeter": tool}, installing=installing)

    assert result.output.split() == ["hello", ".:", "greet", "..:", "greeter"]
    assert "changed" not in (tool / "greet").read_text()


def test_a_link_in_an_archive_leads_no_write_to_the_host(run, archive, mounts, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    outside.chmod(0o777)

    with pytest.raises(SandboxError):
        run("true", archive(links={"docs": outside}), archive({"docs/planted": "text"}), **mounts)

    assert list(outside.iterdir()) == []
