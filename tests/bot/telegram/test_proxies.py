import ssl
from pathlib import Path

import pytest
import trustme

from chatsieve import settings
from chatsieve.telegram import proxies
from tests.command_line import cli
from tests.simulator.faults import Telegram
from tests.simulator.proxies import HangingUp, Http, Silent, Socks, proxy
from tests.simulator.server import serve

LOGIN = ("alice", "hunter/2@")
WRITTEN_LOGIN = "alice:hunter%2F2%40@"
KINDS = [("http", Http), ("socks5", Socks), ("socks5h", Socks)]


@pytest.fixture
def api(monkeypatch):
    telegram = Telegram()
    with serve(telegram) as url:
        monkeypatch.setenv("CHATSIEVE_API_URL", url)
        monkeypatch.setenv("CHATSIEVE_TOKEN", telegram.token)
        yield url


@pytest.fixture
def tls(api, monkeypatch, tmp_path):
    """Makes the API's address an HTTPS one, like Telegram's, that only a proxy leads to."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("CHATSIEVE_API_URL", "https://localhost:1")
    return context


def doctor(*arguments):
    """Whether all is well, and the line about the proxy."""
    result = cli("doctor", *arguments)
    assert "alice" not in result.output
    assert "hunter" not in result.output
    (line,) = [line for line in result.output.splitlines() if " Proxy: " in line]
    return result.exit_code == 0, line


@pytest.mark.parametrize(("scheme", "kind"), KINDS)
def test_https_goes_through_the_proxy_which_looks_up_the_name(api, tls, scheme, kind):
    with proxy(kind, api, LOGIN, tls) as server:
        well, line = doctor("--proxy", f"{scheme}://{WRITTEN_LOGIN}{server.address}")
    assert well
    assert f"{scheme}://{server.address} (CHATSIEVE_PROXY) reaches localhost" in line
    assert set(server.targets) == {"localhost:1"}


@pytest.mark.parametrize("in_file", [False, True])
@pytest.mark.parametrize(
    ("name", "scheme", "kind"), [("ALL_PROXY", "socks5://", Socks), ("https_proxy", "", Http)]
)
def test_a_standard_variable_works(api, tls, monkeypatch, name, scheme, kind, in_file):
    with proxy(kind, api, tls=tls) as server:
        if in_file:
            Path(".env").write_text(f"{name}={scheme}{server.address}\n", "utf-8-sig")
        else:
            monkeypatch.setenv(name, scheme + server.address)
        well, line = doctor()
    assert well
    assert f"({name.upper()}{' in .env' * in_file})" in line


def test_an_exempt_server_is_reached_directly_whatever_the_proxy(api, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://127.0.0.1:1")
    Path(".env").write_text("NO_PROXY=127.0.0.1\n")
    assert doctor() == (True, "ok      Proxy: none, so calls go straight to 127.0.0.1")


@pytest.mark.parametrize(
    ("environment", "file", "source"),
    [
        ("HTTPS_PROXY=a NO_PROXY=*", "CHATSIEVE_PROXY=b", "CHATSIEVE_PROXY"),
        ("HTTPS_PROXY=a ALL_PROXY=b", "", "HTTPS_PROXY"),
        ("ALL_PROXY=a", "HTTPS_PROXY=b", "ALL_PROXY"),
        ("HTTPS_PROXY=", "HTTPS_PROXY=b", "HTTPS_PROXY in .env"),
        ("HTTP_PROXY=a", "ALL_PROXY", None),
        ("ALL_PROXY=a NO_PROXY=ample.org,api.example.org:1", "", "ALL_PROXY"),
        ("ALL_PROXY=a NO_PROXY=other,*", "", None),
        ("ALL_PROXY=a no_proxy=.Example.org", "", None),
        ("ALL_PROXY=a NO_PROXY=https://api.example.org", "", None),
        ("NO_PROXY=api.example.org:8443", "ALL_PROXY=b", None),
    ],
)
def test_which_setting_wins(monkeypatch, environment, file, source):
    for assignment in environment.split():
        monkeypatch.setenv(*assignment.split("="))
    Path(".env").write_text(file)
    chosen = proxies.choose(settings.load(api_url="https://api.example.org:8443"))
    assert (chosen and chosen.source) == source


@pytest.mark.parametrize(
    "address",
    [
        "socks4://alice:hunter@127.0.0.1:1",
        "socks5://alice:hunter",
        "socks5://alice:hunter@",
        "socks5://alice:hunter@127.0.0.1:99999",
        "socks5://alice:1/hunter@127.0.0.1:1",
        "socks5://alice:1#hunter@127.0.0.1:1",
        "http://alice:1?hunter@127.0.0.1:1",
        "http://alice:hunter@[::1",
        "tg://proxy?server=127.0.0.1&secret=hunter",
        f"socks5://alice:{'hunter' * 50}@127.0.0.1:1",
    ],
)
def test_a_bad_address_is_refused_and_not_echoed(address):
    well, line = doctor("--proxy", address)
    assert not well
    assert "CHATSIEVE_PROXY is not a proxy's address" in line


def test_an_address_given_as_an_argument_is_not_echoed():
    output = cli("run", "socks5://alice:hunter/2@@127.0.0.1:1").output
    assert "socks5://<credentials>@127.0.0.1:1" in output


@pytest.mark.parametrize(
    ("start", "kind", "cause"),
    [
        ("http://alice:hunter@", Http, "refused: 407"),
        ("socks5://alice:hunter@", Socks, "refused: Invalid username/password"),
        ("socks5://", Socks, "refused: Requested NO AUTHENTICATION"),
        ("socks5://", HangingUp, "does not answer in SOCKS5"),
        ("http://", HangingUp, "broke off"),
        ("socks5://", Silent, "passed on no answer in time"),
    ],
)
@pytest.mark.parametrize("api_url", ["http://localhost:1", "https://localhost:1"])
def test_a_failing_proxy_is_named(monkeypatch, api_url, start, kind, cause):
    if kind is Silent:
        monkeypatch.setattr(proxies, "HANDSHAKE_SECONDS", 0.05)
    with proxy(kind, api_url, LOGIN) as server:
        well, line = doctor("--api-url", api_url, "--proxy", start + server.address)
    assert not well
    assert f"{server.address} (CHATSIEVE_PROXY) {cause}" in line


def test_a_wrong_token_is_not_blamed_on_the_proxy(api):
    with proxy(Http, api) as server:
        result = cli("doctor", "--proxy", server.address, "--token", "1:wrong")
    assert "ok      Proxy" in result.output
    assert "refused the token" in result.output
