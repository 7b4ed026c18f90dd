"""The routes."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from axiomsearch.engine.errors import AxiomSearchError, StorageError

from ..terminal import to_json
from . import models
from .guard import Guard
from .service import Service, UnknownId

_STATIC = Path(__file__).with_name("static")
# Python would ask the system, and Windows' registry often calls a script plain text, which browsers refuse.
_CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_FAULTS = {
    400: "The query, scorer or filter cannot be used.",
    401: "The token is missing or wrong.",
    404: "No document has this id.",
    414: "The address is too long.",
    422: "A parameter is missing or out of range.",
    503: "The index cannot be read.",
}


class _PageFiles(StaticFiles):
    def file_response(self, full_path: Any, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(full_path, *args, **kwargs)
        if "content-type" in response.headers:  # "not modified" has none
            suffix = Path(full_path).suffix
            response.headers["content-type"] = _CONTENT_TYPES.get(suffix, "application/octet-stream")
        return response


def _json(content: Any, status: int = 200) -> Response:
    return Response(to_json(content), status, media_type="application/json")


def _api(service: Service) -> APIRouter:
    faults: dict[int | str, dict[str, Any]] = {
        status: {"model": models.Fault, "description": text} for status, text in _FAULTS.items()
    }
    api = APIRouter(prefix="/api", responses=faults)

    @api.get("/index", response_model=models.About)
    def index(asked: Annotated[models.Asked, Query()]) -> Response:
        """The collection, and the scorers on offer."""
        return _json(service.about())

    @api.get("/search", response_model=models.Results)
    def search(asked: Annotated[models.Search, Query()]) -> Response:
        """A page of hits, with snippets."""
        return _json(service.search(asked))

    @api.get("/document", response_model=models.Stored)
    def document(asked: Annotated[models.Lookup, Query()]) -> Response:
        """A stored document. No file is read, whatever the id."""
        return _json(service.document(asked))

    @api.get("/explain", response_model=models.Why)
    def explain(asked: Annotated[models.OneHit, Query()]) -> Response:
        """One hit's score by term, and the axioms that moved it."""
        return _json(service.why(asked))

    @api.get("/pair", response_model=models.Pair)
    def pair(asked: Annotated[models.TwoHits, Query()]) -> Response:
        """Which of two hits each axiom prefers, and the values behind it."""
        return _json(service.pair(asked))

    return api


def create_app(service: Service, token: str, hosts: Iterable[str] = ()) -> Guard:
    """An ASGI application. `hosts` are the names, beside localhost, under which it may be asked."""
    # FastAPI's own documentation pages would load their scripts from elsewhere.
    app = FastAPI(title="axiomsearch", version=version("axiomsearch"), docs_url=None, redoc_url=None)
    app.include_router(_api(service))
    app.mount("/static", _PageFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return FileResponse(_STATIC / "index.html", media_type=_CONTENT_TYPES[".html"])

    @app.get("/health", status_code=204)
    async def health() -> None:
        """Answers without a token, and without touching the index."""

    @app.exception_handler(AxiomSearchError)
    def refused(request: Request, error: AxiomSearchError) -> Response:
        status = 404 if isinstance(error, UnknownId) else 503 if isinstance(error, StorageError) else 400
        return _json({"detail": str(error)}, status)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        causes = (f"{'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}" for fault in error.errors())
        return _json({"detail": "; ".join(causes)}, 422)

    _describe_token(app.openapi())
    return Guard(app, token, hosts)


def _describe_token(description: dict[str, Any]) -> None:
    """The guard checks it, so the routes do not know of it."""
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path, operations in description["paths"].items():
        if path.startswith("/api"):
            operations["get"]["security"] = [{"token": []}]
