from pathlib import Path

import pytest

from babysit.sandbox import network


@pytest.mark.parametrize(
    ("value", "passed_on"),
    [
        ("http://proxy.example:3128", True),
        ("https://packagerepositorymirror.example/api/pypi/simple,direct", True),
        ("http://user:secret@proxy.example", False),
        ("https://index.example/simple?token=secret", False),
        ("https://index.example/f3A9c81b07De4a55/simple", False),
    ],
)
def test_a_setting_is_passed_on_only_without_credentials(monkeypatch, value, passed_on):
    monkeypatch.setenv("https_proxy", value)

    assert ("https_proxy" in network.environment(Path("bundle"))) == passed_on


def test_a_key_beside_a_certificate_stays_on_the_host(monkeypatch, tmp_path):
    certificate = "-----BEGIN CERTIFICATE-----\npublic\n-----END CERTIFICATE-----\n"
    (tmp_path / "own.pem").write_text(certificate + certificate.replace("CERTIFICATE", "PRIVATE KEY"))
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", str(tmp_path / "own.pem"))

    assert certificate in network.certificates()
    assert "PRIVATE KEY" not in network.certificates()
