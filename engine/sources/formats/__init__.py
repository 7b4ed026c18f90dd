"""One reader for each type of file. `readers.py` says which takes which."""
