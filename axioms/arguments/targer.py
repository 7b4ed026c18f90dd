"""Argumentative units from a TARGER server that the user names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from axiomsearch.engine.errors import InputError, UsageError

from ..parameters import Described
from .tagger import Unit, units_from_tags


@dataclass(frozen=True, repr=False)
class Targer(Described):
    """Sends each text to `url`/`model`, and nowhere else. Nothing is kept on disk."""

    url: str
    model: str = "tag-ibm-fasttext"
    timeout: float = 60.0  # seconds of silence

    def __post_init__(self) -> None:
        # A password is refused because an axiom is printed in reports and messages.
        if not isinstance(self.url, str) or not re.fullmatch(r"(?i)https?://[^\s/@?#]+[^\s@?#]*", self.url):
            raise UsageError("Targer: url must look like 'http://localhost:6000/', with no password or query")
        if not isinstance(self.model, str) or not re.fullmatch(r"\w[\w.-]*", self.model):
            raise UsageError(f"Targer: model must be a name like 'tag-ibm-fasttext', not {self.model!r:.40}")
        self._check_number("timeout", 0.001, 86_400)

    @property
    def _endpoint(self) -> str:
        return f"{self.url.rstrip('/')}/{self.model}"

    def tag(self, texts: Sequence[str]) -> list[list[Unit]]:
        try:
            import requests
            from targer_api.parse import parse_argument_sentences
        except ImportError:
            raise UsageError("Targer needs an extra: pip install '.[targer]'") from None
        units = {}
        # The package's own request has no timeout and follows redirects, so only its parser is used.
        with requests.Session() as session:
            for text in filter(str.strip, dict.fromkeys(texts)):
                try:
                    sentences = parse_argument_sentences(self._ask(session, text))
                    units[text] = units_from_tags(
                        text, [(tag.token, tag.label.value) for sentence in sentences for tag in sentence]
                    )
                except InputError as error:
                    raise InputError(f"{self._endpoint}: {error}") from None
                except (ValueError, KeyError, TypeError) as error:
                    raise InputError(f"{self._endpoint}: the answer is not TARGER's tagged tokens") from error
        return [units.get(text, []) for text in texts]

    def _ask(self, session: Any, text: str) -> Any:
        import requests

        try:
            response = session.post(
                self._endpoint,
                data=text.encode(errors="replace"),
                headers={"Accept": "application/json", "Content-Type": "text/plain"},
                timeout=self.timeout,
                allow_redirects=False,
            )
        except requests.Timeout as error:
            raise InputError(f"no answer within {self.timeout:g} seconds") from error
        except requests.RequestException as error:
            raise InputError(f"cannot reach the server ({type(error).__name__})") from error
        if response.status_code != 200:
            raise InputError(f"the server answered with status {response.status_code}")
        return response.json()
