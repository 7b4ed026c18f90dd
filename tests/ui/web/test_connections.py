import socket
import sys
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from serving import CORPUS, serving

from axiomsearch.engine import Index

IMPATIENT = """
import time
from axiomsearch.cli import main
from axiomsearch.ui.web.connections import TimedProtocol
from axiomsearch.ui.web.service import Service
TimedProtocol.patience, about = 0.5, Service.about
Service.about = lambda self: time.sleep(1.2) or about(self)
main()
"""
REQUEST = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    index = Index.create(tmp_path_factory.mktemp("served"), CORPUS)
    with serving(index.path, (sys.executable, "-c", IMPATIENT)) as running:
        yield running


def connected(server):
    return socket.create_connection(("127.0.0.1", urlsplit(server.link).port), timeout=60)


@pytest.mark.parametrize("sent", [b"", REQUEST[:20], REQUEST + REQUEST[:20]])
def test_a_connection_that_stalls_is_dropped(server, sent):
    with connected(server) as connection, suppress(ConnectionError):
        connection.sendall(sent)
        assert connection.makefile("rb").read().count(b"HTTP/1.1") == sent.count(REQUEST)


def test_a_request_that_only_trickles_is_dropped(server):
    with connected(server) as connection, pytest.raises(ConnectionError):
        connection.sendall(REQUEST[:-2] + b"X: ")
        connection.settimeout(0.05)
        for _ in range(1000):
            connection.sendall(b"x")
            with suppress(TimeoutError):
                connection.recv(1)


def test_a_slow_answer_still_arrives(server):
    assert server.request("/api/index")[1]["documents"] == len(CORPUS)


@pytest.mark.parametrize(
    ("parameters", "status", "named"),
    [
        ({"filter": "year=2020"}, 422, "filter"),
        ({"depth": 5}, 400, "rerank"),
        ({"where": '{"year": 2020, "year": 2021}'}, 400, "twice"),
        ({"where": '{"year": {"gt": "soon"}}'}, 400, "'soon'"),
        ({"where": "[" * 3000}, 400, "JSON"),
        ({"where": '{"\\ud800": {"gt": "\\ud800", "lt": NaN}}'}, 400, "nan"),
    ],
)
def test_a_parameter_is_used_or_refused(server, parameters, status, named):
    answer = server.request("/api/search", q="solar", **parameters)
    assert answer[0] == status and named in answer[1]["detail"]
