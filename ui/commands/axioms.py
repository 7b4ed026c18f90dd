import click

from axiomsearch.axioms import AXIOMS, ORACLE

from ..tables import bold, echo_lines, wrapped
from ..terminal import print_json


@click.command("axioms")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each axiom.")
def command(as_json: bool) -> None:
    """List the axioms, with a line on each."""
    lines = {name: kind().description for name, kind in AXIOMS.items()}
    lines["ORACLE"] = f"{ORACLE({}).description} In Python only."
    width = max(map(len, lines))
    for name, description in lines.items():
        if as_json:
            print_json({"axiom": name, "description": description})
        else:
            echo_lines(wrapped(description, bold(f"{name:<{width}}  ")))
