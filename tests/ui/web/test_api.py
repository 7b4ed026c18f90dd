import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from serving import CORPUS, serving

from axiomsearch.axioms import rerank
from axiomsearch.engine import Index


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return Index.create(tmp_path_factory.mktemp("served"), CORPUS)


@pytest.fixture(scope="module")
def server(index):
    with serving(index.path) as running:
        yield running


def test_it_listens_on_loopback_and_pages_through_the_librarys_ranking(server, index):
    assert server.link.startswith("http://127.0.0.1:")
    expected = rerank(index.search("solar wind", 100, "bm25+")).ids
    pages = [server.ids("solar wind", scorer="bm25+", rerank=True, offset=offset) for offset in (0, 10, 20)]
    assert [id for page in pages for id in page] == expected


def test_a_field_is_counted_without_its_own_filter(server):
    _, answer = server.request("/api/search", q="solar", where='{"year": 2021}', counts="year", total=True)
    assert (answer["total"], answer["counts"]) == (12, {"year": [[2020, 13], [2021, 12]]})
    assert server.request("/api/index")[1]["facets"] == ["year"]


def test_explanations_add_up(server):
    asked = {"q": "solar wind", "rerank": True}
    first, second, *_ = server.request("/api/search", **asked)[1]["hits"]
    _, why = server.request("/api/explain", id=first["id"], **asked)
    assert sum(part["score"] for part in why["axioms"]) == pytest.approx(first["score"])
    assert sum(term["score"] for term in why["terms"]) == pytest.approx(why["score"])
    _, pair = server.request("/api/pair", first=first["id"], second=second["id"], **asked)
    assert (pair["first"]["rank"], pair["second"]["rank"]) == (
        first["original_rank"],
        second["original_rank"],
    )


@pytest.mark.parametrize("path", ["index", "search", "document", "explain", "pair"])
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}])
def test_everything_about_documents_needs_the_token(server, path, headers):
    assert server.request(f"/api/{path}", headers, q="solar", id="d1", first="d1", second="d2")[0] == 401


def test_the_token_may_be_a_parameter_and_the_page_holds_none(server):
    assert server.request("/api/search", {}, q="solar", token=server.token)[0] == 200
    for path in "/", "/openapi.json", "/static/main.js":
        status, content = server.request(path, {})
        assert status == 200 and server.token not in str(content)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]", 200),
        ("evil.example", 400),
        ("127.0.0.1.evil.example", 400),
        ("[", 400),
    ],
)
def test_the_host_header_is_checked(server, host, status):
    assert server.request("/api/index", {"Host": host}, token=server.token)[0] == status


def test_it_serves_stored_documents_and_never_a_path(server, index):
    assert server.request("/api/document", id="d1")[1]["document"] == index.get("d1")
    assert server.request("/api/document", id=__file__)[0] == 404
    assert server.request("/static/../app.py")[0] == server.request("/static/%2e%2e/app.py")[0] == 404


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ({"k": 101}, 422, "k: "),
        ({"depth": 501}, 422, "depth: "),
        ({"q": "x" * 4001}, 422, "q: "),
        ({"q": "x" * 50_000}, 414, "longer than"),
        ({"scorer": "bm26"}, 400, "unknown scorer"),
        ({"where": "[" * 3000}, 400, "not JSON"),
        ({"q": '"open', "syntax": True}, 400, "never closed"),
        ({"body": b"x"}, 413, "no request body"),
        ({"method": "DELETE"}, 405, "Not Allowed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_names_its_cause(server, arguments, status, cause):
    found, answer = server.request("/api/search", **{"q": "solar", **arguments})
    assert found == status and cause in answer["detail"]


def test_schemathesis_finds_nothing(server, tmp_path):
    # No schema can say which strings are a valid scorer, filter or query, so refusing one is no fault.
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.origin}/openapi.json"]
    options = "--exclude-checks=positive_data_acceptance", "--max-examples=40", "--seed=1", "--no-color"
    (tmp_path / "schemathesis.toml").write_text(  # its own list of refusals lacks 414
        '[checks.negative_data_rejection]\nexpected-statuses = ["4xx"]\n'
    )
    header = f"--header=Authorization: Bearer {server.token}"
    done = subprocess.run([*command, *options, header], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-6000:]


def test_32_connections_see_whole_commits_while_another_process_writes(tmp_path):
    def generation(number):
        return [{"id": f"g{n}", "text": f"common v{number}"} for n in range(5)]

    index = Index.create(tmp_path, generation(0))
    with serving(tmp_path) as server, ThreadPoolExecutor(32) as pool:
        answers = [pool.submit(server.request, "/api/search", q="common", total=True) for _ in range(600)]
        for number in range(1, 30):
            index.add(generation(number))
        for status, answer in (future.result() for future in answers):
            assert (status, answer["total"], len({hit["snippet"]["text"] for hit in answer["hits"]})) == (
                200,
                5,
                1,
            )
        assert len(server.ids("v29")) == 5


def test_a_served_folder_is_kept_up_to_date(tmp_path):
    (tmp_path / "a.md").write_text("first note")
    with serving(tmp_path) as server:
        assert server.ids("note") == [str(tmp_path / "a.md")]
        (tmp_path / "b.md").write_text("second kite")
        for _ in range(600):
            if server.ids("kite"):
                break
            time.sleep(0.1)
        assert server.ids("kite") == [str(tmp_path / "b.md")]
