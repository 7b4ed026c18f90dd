"""Write the list of commands in docs/cli.md from their own help.

python -m scripts.write_command_reference
"""

import inspect
import re
from collections import Counter
from pathlib import Path

import click

from axiomsearch.cli import COMMANDS, cli

PAGE = Path(__file__).resolve().parents[1] / "docs" / "cli.md"
MARKER = "<!-- The rest is written by scripts/write_command_reference.py. -->\n"

Row = tuple[str, str]  # an option, and its meaning


def _row(option: click.Option, context: click.Context) -> Row:
    names = ", ".join([*option.opts, *option.secondary_opts])
    usage = names if option.is_flag else f"{names} {option.make_metavar(context)}"
    meaning = re.sub(r"([*_<])", r"\\\1", option.help or "")
    if not option.is_flag and isinstance(option.default, int | float | str):
        meaning += f" Default: {option.default}."
    return usage, meaning


def _table(rows: list[Row]) -> str:
    lines = ["| `{}` | {} |".format(*(cell.replace("|", r"\|") for cell in row)) for row in rows]
    return "\n".join(["| Option | Meaning |", "|---|---|", *lines])


def _shared(rows: list[Row]) -> dict[str, Row]:
    """Under each name, the row that the most commands have, if several do."""
    shared: dict[str, Row] = {}
    for row, count in Counter(rows).most_common():
        if count > 1:
            shared.setdefault(_name(row), row)
    return shared


def _name(row: Row) -> str:
    return re.split("[ ,]", row[0])[0]


def reference() -> str:
    contexts = {}
    for name in COMMANDS:
        command = cli.get_command(click.Context(cli), name)
        assert command
        contexts[name] = click.Context(command)
    options = {
        name: [_row(option, context) for option in context.command.params if isinstance(option, click.Option)]
        for name, context in contexts.items()
    }
    shared = _shared([row for rows in options.values() for row in rows])
    blocks = []
    for name, context in contexts.items():
        usage = " ".join(["axiomsearch", name, *context.command.collect_usage_pieces(context)[1:]])
        blocks += [f"## {name}", f"`{usage}`", inspect.cleandoc(context.command.help or "")]
        if own := [row for row in options[name] if row not in shared.values()]:
            blocks.append(_table(own))
        if names := [f"`{_name(row)}`" for row in options[name] if row in shared.values()]:
            blocks.append(f"[Shared](#shared-options): {', '.join(names)}.")
    return "\n\n".join([*blocks, "## Shared options", _table([shared[name] for name in sorted(shared)])])


def current_page() -> str:
    introduction = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    return f"{introduction}{MARKER}\n{reference()}\n"


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
