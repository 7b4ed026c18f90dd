import secrets
import socket
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from axiomsearch.engine import AxiomSearchError, open_collection
from axiomsearch.engine.jit import stay_compiled

from ..collection import is_plain_folder
from ..terminal import counted, notice
from ..views.syncing import open_folder
from .options import PATH, folder_options, given_axioms

if TYPE_CHECKING:
    from ..web.service import Service

_SYNC_SECONDS = 2.0
_IDLE_SHARE = 20  # a large folder is listed less often, so that watching it costs at most 5% of a core


@click.command("serve")
@click.argument("path", metavar="INDEX_OR_FOLDER", type=PATH)
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="Where to listen.")
@click.option("--allow-host", "hosts", metavar="NAME", multiple=True, help="Also answer under this name.")
@click.option("--axioms", metavar="EXPR", help="Re-rank with a weights file or an expression.")
@folder_options
def command(
    path: Path, port: int, host: str, hosts: tuple[str, ...], axioms: str | None, **folder: Any
) -> None:
    """Serve a search page and a read-only JSON API, and print the link that opens them.

    The link holds a token, without which no document is served. A folder is kept up to date.
    """
    try:
        import uvicorn

        from ..web.app import create_app
        from ..web.connections import TimedProtocol
        from ..web.service import Service
    except ModuleNotFoundError as error:
        raise click.ClickException(
            f'serve needs {error.name}: install the extra, as in pip install ".[serve]"'
        ) from None

    chosen = None if axioms is None else given_axioms(axioms)
    is_folder = is_plain_folder(path)
    collection = open_folder(path, **folder)[0] if is_folder else open_collection(path)
    service = Service(collection, path.resolve().name, chosen)
    token = secrets.token_urlsafe(24)
    with _listen(host, port) as listener:
        stay_compiled()
        service.warm_up()
        if is_folder:
            threading.Thread(target=_watch, args=(service, path, folder), daemon=True).start()
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        notice(f"Serving {counted(len(collection), 'document')}. Stop with Ctrl-C.")
        click.echo(f"http://{shown}:{listener.getsockname()[1]}/?token={token}")
        # An access log would record the token and the queries.
        app = create_app(service, token, [host, *hosts])
        config = uvicorn.Config(app, http=TimedProtocol, log_level="error", access_log=False, ws="none")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise click.ClickException(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _watch(service: "Service", path: Path, folder: dict[str, Any]) -> None:
    """Commit the folder's changes to its cached index, where the service finds them."""
    fault = ""
    pause = _SYNC_SECONDS
    while True:
        time.sleep(pause)
        start = time.monotonic()
        try:
            open_folder(path, **folder, quiet=True)
            fault = ""
        except (AxiomSearchError, OSError) as error:
            if str(error) != fault:
                notice(f"Still serving the last version: {error}")
            fault = str(error)
        pause = min(max(_SYNC_SECONDS, _IDLE_SHARE * (time.monotonic() - start)), 60)
