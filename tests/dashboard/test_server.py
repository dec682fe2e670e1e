import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

# In a process of its own, since Streamlit's settings are global.
SETTINGS = """
import socket
from streamlit import get_option
from streamlit.web.server.server_util import is_url_from_allowed_origins
from latentgraph.dashboard.server import configure

def refuse(*args, **options):
    raise SystemExit("It tried to use the network.")

configure(["localhost"])
socket.socket.connect = socket.getaddrinfo = refuse
assert not is_url_from_allowed_origins("http://elsewhere.test")
assert get_option("browser.gatherUsageStats") is False
assert get_option("server.allowedHosts") == ["localhost"]
"""


def test_an_unknown_origin_is_refused_without_asking_the_network():
    subprocess.run([sys.executable, "-c", SETTINGS], check=True)


def test_a_taken_port_is_one_line(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("LATENTGRAPH_STORE", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("dashboard", "--port", taken.getsockname()[1], "--no-browser")
    assert ran.code == 1
    assert ran.stderr.splitlines()[-1].startswith("Error: Cannot listen on 127.0.0.1")


def test_an_unknown_run_is_refused_before_serving(cli, embedded, monkeypatch):
    monkeypatch.setenv("LATENTGRAPH_STORE", embedded.address)
    ran = cli("dashboard", "--run", "absent", "--port", 0, "--no-browser")
    assert ran.code == 1
    assert "no run" in ran.stderr


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], {"127.0.0.1", "localhost"}),
        (["--allow-host", "lab"], {"lab", "127.0.0.1", "localhost"}),
        (["--host", "0.0.0.0", "--allow-host", "a", "--allow-host", "b"], {"a", "b"}),
        (["--host", "0.0.0.0"], set()),
    ],
)
def test_the_names_that_it_answers_under(cli, tmp_path, monkeypatch, options, expected):
    given = []

    def stop(hosts):
        given.append(set(hosts))
        raise KeyboardInterrupt

    monkeypatch.setenv("LATENTGRAPH_STORE", str(tmp_path))
    monkeypatch.setattr("latentgraph.dashboard.server.configure", stop)
    assert cli("dashboard", "--port", 0, "--no-browser", *options).code == 0
    assert given == [expected]


@pytest.mark.parametrize("options", [[], ["--no-token"]])
def test_the_token_is_not_on_the_browsers_command_line(cli, tmp_path, monkeypatch, options):
    opened = []

    def open_and_stop(address):
        page = Path(url2pathname(urlsplit(address).path))
        opened.extend([address, page.read_text(), page.parent.stat().st_mode & 0o077])
        raise KeyboardInterrupt

    monkeypatch.setenv("LATENTGRAPH_STORE", str(tmp_path))
    monkeypatch.setenv("LATENTGRAPH_TOKEN", "sesame")
    monkeypatch.setattr("latentgraph.dashboard.server.configure", lambda hosts: None)
    monkeypatch.setattr("webbrowser.get", object)
    monkeypatch.setattr("webbrowser.open", open_and_stop)
    said = cli("dashboard", "--port", 0, *options).stderr
    address, page, rights_of_others = opened
    assert ("sesame" in address, rights_of_others) == (False, 0)
    assert ("?token=sesame" in page) == ("?token=sesame" in said) == (not options)
    assert ("any visitor" in said) == bool(options)
