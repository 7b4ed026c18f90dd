"""What users see: the commands and their output."""
