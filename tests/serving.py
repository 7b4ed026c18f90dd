"""A real `axiomsearch serve` on a loopback port."""

import json
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

MARKUP = "<img src=x onerror=\"document.title='hacked'\"><b>bold</b>"

CORPUS = [
    {
        "id": "markup",
        "title": f"😀 {MARKUP} kite",
        "text": f"<script>alert(1)</script> a kite {MARKUP}",
        "raw": {(1, b"k"): b"\xff"},
    },
    *(
        {
            "id": f"d{n}",
            "title": f"Report {n} on {'solar' if n % 3 else 'wind'} power",
            "text": "filler " * (n * 7 % 40) + "solar " * (1 + n % 4) + "panels and wind farms",
            "year": 2020 + n % 2,
        }
        for n in range(25)
    ),
]


class Server(NamedTuple):
    link: str

    @property
    def origin(self):
        return f"http://{urlsplit(self.link).netloc}"

    @property
    def token(self):
        return parse_qs(urlsplit(self.link).query)["token"][0]

    def request(self, path, headers=None, method="GET", body=None, **parameters):
        """The status, and the JSON or the bytes."""
        connection = HTTPConnection(urlsplit(self.link).netloc, timeout=120)
        headers = {"Authorization": f"Bearer {self.token}"} if headers is None else headers
        try:
            connection.request(method, f"{path}?{urlencode(parameters, doseq=True)}", body, headers)
            response = connection.getresponse()
            is_json = "json" in response.headers.get("Content-Type", "")
            return response.status, json.load(response) if is_json else response.read()
        finally:
            connection.close()

    def ids(self, q, **parameters):
        status, answer = self.request("/api/search", q=q, **parameters)
        assert status == 200, answer
        return [hit["id"] for hit in answer["hits"]]


@contextmanager
def serving(path, command=(sys.executable, "-m", "axiomsearch.cli"), **settings):
    arguments = [*command, "serve", str(path), "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **settings) as process:
        try:
            yield Server(process.stdout.readline().strip())
        finally:
            process.terminate()
