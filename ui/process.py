"""How the process ends: one line for a mistake, and never a traceback. Imports nothing heavy."""

import io
import os
import sys
from typing import NoReturn

import click

from .terminal import notice

INTERRUPTED = 130  # what shells report after Ctrl-C


def run_process(group: click.Group, name: str) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a narrow encoding loses characters, not results
    try:
        status = group.main(prog_name=name, standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.ClickException as error:
        notice(f"Error: {error.format_message()}")
        status = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        status = INTERRUPTED
    except MemoryError:
        notice("Error: out of memory")
        status = 1
    except OSError as error:
        _report(error)
        status = 1
    sys.exit(status)


def _report(error: OSError) -> None:
    if not isinstance(error, BrokenPipeError):
        where = f"{error.filename}: " if error.filename else ""
        notice(f"Error: {where}{error.strerror or error}")
    # Python flushes stdout once more as it exits, which would fail again, noisily.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
