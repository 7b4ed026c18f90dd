import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

from serving import CORPUS, serving

from axiomsearch.engine import Index

MISLED = """
import mimetypes
for suffix in ".js", ".css", ".svg", ".html":
    mimetypes.add_type("text/plain", suffix)
from axiomsearch.cli import main
main()
"""
TYPES = {
    "/": "text/html",
    "/static/main.js": "text/javascript",
    "/static/style.css": "text/css",
    "/static/icon.svg": "image/svg+xml",
}


def test_the_pages_files_have_their_types_whatever_the_system_says(tmp_path):
    Index.create(tmp_path, CORPUS)
    with serving(tmp_path, [sys.executable, "-c", MISLED]) as server:
        for path, expected in TYPES.items():
            connection = HTTPConnection(urlsplit(server.link).netloc, timeout=60)
            connection.request("GET", path)
            assert connection.getresponse().headers.get_content_type() == expected
            connection.close()
