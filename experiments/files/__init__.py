"""Topics, judgments and runs, in files and in frames."""

# Here, so that a command can offer them without importing the readers.
NUMBERINGS = ("file", "position")
GRADES = ("plain", "cranfield")
