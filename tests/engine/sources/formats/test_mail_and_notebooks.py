import json
import mailbox
from email.message import EmailMessage

import pytest
from reading import documents, write

from axiomsearch.engine import AxiomSearchError, Index


def message(subject, body, **options):
    mail = EmailMessage()
    mail["From"] = "Renée Heron <Renee@example.org>"
    mail["To"] = "a@example.org, b@example.org"
    mail["Date"] = "Tue, 05 Mar 2024 09:30:00 +0100"
    mail["Subject"] = subject
    mail.set_content(body, **options)
    return mail


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "koi8-r"])
def test_a_message(tmp_path, cte, charset):
    mail = message("Déjeuner", "See HTML")
    mail.add_alternative(
        "<style>p{}</style><p>серая <b>цап</b>ля</p>", subtype="html", cte=cte, charset=charset
    )
    mail.add_attachment(b"unseen", "application", "zip", filename="menü.zip")
    (document,) = documents(write(tmp_path / "a.eml", mail.as_bytes()))
    assert document["title"] == "Déjeuner"
    assert document["text"].startswith("From: Renée Heron")
    assert document["text"].split("\n\n")[1:] == ["серая цапля", "menü.zip"]
    assert document["mail"] == {
        "from": "renee@example.org",
        "to": ["a@example.org", "b@example.org"],
        "date": "2024-03-05T09:30:00+01:00",
    }


def test_a_careless_message(tmp_path):
    source = 'From: "\nDate: soon\nSubject: café\nContent-Type: text/plain; charset=none\n\nthé'
    (document,) = documents(write(tmp_path / "a.eml", source))
    assert (document["title"], document["text"][-3:], "date" in document["mail"]) == ("café", "thé", False)


@pytest.mark.parametrize("name", ["a.mbox", "Inbox", "a.mbox.gz"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_a_mailbox(tmp_path, name, end):
    box = mailbox.mbox(tmp_path / "box")
    box.add(message("One", "kite\nFrom here on\n"))
    box.add(message("Two", "heron"))
    box.close()
    path = write(tmp_path / name, (tmp_path / "box").read_bytes().replace(b"\n", end))
    one, two = documents(path)
    assert [(d["id"], d["title"]) for d in (one, two)] == [(f"{path}#1", "One"), (f"{path}#2", "Two")]
    assert one["text"].endswith("kite\nFrom here on")
    index = Index.create(None, [one, two])
    assert index.search("heron two", where={"mail.from": "renee@example.org"}).ids[0] == two["id"]


def test_a_notebook(tmp_path):
    outputs = [
        {"output_type": "stream", "text": ["\x1b[1mseven\x1b[0m\n"]},
        {"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": "eight"}},
        {"output_type": "display_data", "data": {"text/html": ["<b>nine</b>"], "text/plain": "<HTML>"}},
        {"output_type": "error", "ename": "KeyError", "evalue": "ten", "traceback": []},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Counts\n", "of birds"]},
        {"cell_type": "code", "source": "# no heading\ndef count(): pass", "outputs": outputs},
    ]
    (document,) = documents(write(tmp_path / "a.ipynb", json.dumps({"cells": cells, "nbformat": 4})))
    code = "# no heading\ndef count(): pass"
    assert document["text"] == f"# Counts\nof birds\n\n{code}\n\nseven\n\neight\n\nnine\n\nKeyError: ten"
    file = document["file"]
    assert (document["title"], file["headings"], file["definitions"]) == ("Counts", ["Counts"], ["count"])
    assert file["definition_starts"] == [document["text"].index("count()")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ipynb", "{\n,", "line 2: not JSON"),
        ("a.ipynb", '{"cells": [1]}', "not a notebook"),
        ("a.eml", "only words", "no headers"),
        ("a.mbox", "only words", "line 1: not an mbox"),
    ],
)
def test_faults(tmp_path, name, content, cause):
    with pytest.raises(AxiomSearchError, match=cause):
        documents(write(tmp_path / name, content))
