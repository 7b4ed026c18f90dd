"""One module for each command. It holds a click command named `command`, and is listed in cli.py."""
