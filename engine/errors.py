"""Every error that a user can cause."""


class AxiomSearchError(Exception):
    """The base of all errors that come from a user's input. Its message is one line."""


class UsageError(AxiomSearchError, ValueError):
    """An argument, query, scorer spec or axiom expression that cannot be used."""


class InputError(AxiomSearchError, ValueError):
    """A document or an input file that cannot be read."""


class NoTextError(InputError):
    """A file that is whole but holds no text, such as a scanned PDF."""


class StorageError(AxiomSearchError):
    """An index that cannot be created, opened or written."""


class CorruptIndexError(StorageError):
    """An index file that is missing, truncated or altered."""


class DocumentError(InputError):
    """A document that cannot be indexed. `number` counts the documents given to one call, from 0."""

    def __init__(self, number: int, cause: str) -> None:
        super().__init__(number, cause)
        self.number = number
        self.cause = cause

    def __str__(self) -> str:
        return f"document {self.number + 1}: {self.cause}"
