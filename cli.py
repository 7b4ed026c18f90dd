"""The command line. Each command lives in ui/commands and is imported only when it runs."""

from importlib import import_module

import click

from axiomsearch.ui.process import run_process

# Listed here so that `--help` needs to import none of them.
COMMANDS = {
    "index": "Build an index from files and folders, or update one.",
    "search": "Show the best documents for one query, from an index or a folder.",
    "run": "Write a TREC run for a file of topics.",
    "serve": "Serve a search page and a JSON API.",
    "info": "Show an index's size, fields, analyzer and sources.",
    "check": "Verify an index against its checksums.",
    "delete": "Delete documents from an index.",
    "compact": "Clear deleted text out of an index.",
    "cache": "List or purge the indexes kept for searched folders.",
    "compare": "Compare scorers, re-rankers and runs, with significance tests.",
    "tune": "Find a scorer's best parameters by cross-validation.",
    "learn": "Fit the weights of the axioms to judgments or to a run.",
    "diagnose": "Test scorers against the retrieval constraints.",
    "fuse": "Merge run files into one.",
    "rerank": "Re-rank the run file of any system with axioms.",
    "analyze": "Show how far each axiom agrees with a ranking and judgments.",
    "mistakes": "Show pairs that a ranking gets wrong and an axiom gets right.",
    "why": "Compare two documents for a query, axiom by axiom.",
    "axioms": "List the axioms.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"axiomsearch.ui.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="axiomsearch")
@click.pass_context
def cli(context: click.Context) -> None:
    """Search your documents with exact BM25 variants, and re-rank them with retrieval axioms."""
    from axiomsearch.ui.session import session

    context.with_resource(session())


def main() -> None:
    run_process(cli, "axiomsearch")


if __name__ == "__main__":
    main()
