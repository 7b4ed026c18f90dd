"""Topics, judgments and runs, in files and in frames."""
