"""The documents of several files and folders, as one stream."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..documents import ID_KEYS, PASSAGE_COUNT, Document, id_keys, is_guess
from ..errors import InputError, UsageError
from ..index.origins import NO_ORIGIN, Locatable, Located
from ..index.source_files import Stamp
from .folders.listing import Include, Listing, is_within
from .formats.readers import (
    KNOWN_TYPES,
    Format,
    ReadOptions,
    format_of,
    format_or_reason,
    options_for,
    read_file,
    refuse_unused,
    unsupported,
)
from .formats.streams import RecordBatch, place
from .keys import TEXT_KEYS
from .privacy import match_sources

_NO_RECORDS = "it holds no records now"


class File(NamedTuple):
    path: str  # the real one
    stamp: Stamp | None
    listing: Listing

    @property
    def shown(self) -> Path:
        return Path(self.listing.shown(self.path))

    @property
    def is_named(self) -> bool:
        """By the user, rather than found in a folder."""
        return not self.listing.is_folder

    @property
    def size(self) -> int:
        return self.stamp[0] if self.stamp else 0

    @property
    def folders(self) -> list[str]:
        """Those between its source and itself."""
        root = self.listing.root
        inner = Path(self.path).relative_to(root).parts[:-1] if is_within(self.path, root) else ()
        return [os.fsencode(name).decode(errors="replace") for name in inner]

    def reason(self, error: InputError) -> str:
        """The message, without the path that opens it."""
        return str(error).removeprefix(str(self.shown)).lstrip(":, ")


@dataclass
class FileOutcome:
    """What came of reading a file."""

    file: File
    format: Format | None = None  # None if its content is not to be read
    documents: int = 0
    has_text: bool = False
    keys: tuple[str, ...] = ()  # of the first record
    error: InputError | None = None  # why it was left out
    bad_records: int = 0
    first_bad_record: InputError | None = None

    @property
    def guesses_ids(self) -> bool:
        return any(map(is_guess, id_keys(self.keys)[:1]))

    @property
    def may_be_an_error(self) -> bool:
        """One object with no id and none of the usual texts, as a server answers when it fails."""
        return self.documents == 1 and not {*ID_KEYS, *TEXT_KEYS, "title"} & set(map(str.lower, self.keys))


class Sources(Iterable[Document], Locatable):
    """Streams the documents of files, of folders, and of standard input, whose path is `-`.

    `on_progress` is given the bytes read so far, of `size`. Folders in `exclude` are not entered.
    """

    # Whether an index of them is to show the folder as it is, even where that loses what a file once held.
    is_mirrored = False

    def __init__(
        self,
        *paths: str | os.PathLike[str],
        options: ReadOptions | None = None,
        include: Include | None = None,
        exclude: Iterable[str | os.PathLike[str]] = (),
        on_progress: Callable[[int], None] | None = None,
    ) -> None:
        self.options = options or ReadOptions()
        self.on_progress = on_progress
        if not paths:
            raise UsageError("name at least one file or folder")
        exclude = [exclude] if isinstance(exclude, str | os.PathLike) else exclude
        excluded = {os.path.realpath(path) for path in exclude}
        self.listings = [Listing(Path(path), include or Include(), excluded) for path in paths]
        for listing in self.listings:
            if not listing.is_folder:  # a folder may have lost its last file, which a sync must see
                self.check_has_files(listing)
        is_fixed = not any(listing.is_folder for listing in self.listings)  # a folder may gain any file
        if is_fixed and (self.options.id_field or self.options.encoding):
            refuse_unused(self.options, set(filter(None, map(self.format, self.files.values()))))
        self.outcomes: list[FileOutcome] = []  # of the latest stream
        # Files that gave records. Other text in one of them, such as an error message, is no new version.
        self.had_records: set[str] = set()

    def check_has_files(self, listing: Listing) -> None:
        if not listing.is_folder:
            if isinstance(reason := format_or_reason(listing.given, self.options), str):
                raise unsupported(listing.given, reason)
        elif not any(self.format(File(path, stamp, listing)) for path, stamp in listing.files.items()):
            raise InputError(f"{listing.given}: found no file to index; these can be read: {KNOWN_TYPES}")

    @cached_property
    def files(self) -> dict[str, File]:
        """Each once, however the sources overlap."""
        files: dict[str, File] = {}
        for listing in self.listings:
            for path, stamp in listing.files.items():
                if not listing.is_folder or path not in files:  # a file that is also named counts as named
                    files[path] = File(path, stamp, listing)
        return files

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())

    @property
    def passed_over(self) -> list[tuple[str, str]]:
        """Links, special files and what could not be listed, with the reason."""
        return [(own.shown(path), why) for own in self.listings for path, why in own.passed_over.items()]

    @property
    def skipped(self) -> list[str]:
        """The files of folders that were left out, each as `path: reason`. Whole once the stream ends."""
        errors = [str(outcome.error) for outcome in self.outcomes if outcome.error]
        return errors + [f"{path}: {reason}" for path, reason in self.passed_over]

    def format(self, file: File) -> Format | None:
        return format_of(file.shown, self.options, in_folder=not file.is_named)

    def __iter__(self) -> Iterator[Document]:
        return chain.from_iterable(group.documents for group in self.located())

    def located(self) -> Iterator[Located]:
        for listing in self.listings:
            self.check_has_files(listing)
        yield from self.stream(self.files.values(), self.on_progress)
        self.check_something_was_read()

    def match_rights(self, index: Path) -> None:
        match_sources(index, self.listings)

    def check_something_was_read(self) -> None:
        errors = [o.error for o in self.outcomes if o.error and o.format]
        errors += [outcome.first_bad_record for outcome in self.outcomes if outcome.first_bad_record]
        if errors and not any(outcome.documents for outcome in self.outcomes):
            raise InputError(f"no file could be read; the first was {errors[0]}")

    def stream(self, files: Iterable[File], on_progress: Callable[[int], None] | None) -> Iterator[Located]:
        """The documents of some of the files. The last of `outcomes` is that of the file being read."""
        self.outcomes = []
        bytes_before = 0
        for file in files:
            self.outcomes.append(outcome := FileOutcome(file))
            for documents, lines, position in self._attempt(outcome):
                if documents and not outcome.documents:
                    outcome.keys = _record_keys(documents[0])
                outcome.documents += len(documents)
                outcome.has_text = outcome.has_text or any(map(_has_text, documents))
                if on_progress:
                    on_progress(bytes_before + position)
                yield Located(documents, NO_ORIGIN, partial(_place_of, file, lines))
            bytes_before += file.size

    def _attempt(self, outcome: FileOutcome) -> Iterator[RecordBatch]:
        file = outcome.file
        format = format_or_reason(file.shown, self.options, in_folder=not file.is_named)
        if isinstance(format, Format) and format.is_fallback and file.path in self.had_records:
            format = _NO_RECORDS
        if isinstance(format, str):
            outcome.error = InputError(f"{file.shown}: {format}")
            return
        outcome.format = format
        try:
            batches = self._read(file, format, self._counting_options(outcome))
            yield from batches if format.has_records else list(batches)  # a document: all of it or none
        except InputError as error:
            if self._is_fatal(outcome, format, error):
                raise
            outcome.error = error

    def _read(self, file: File, format: Format, options: ReadOptions) -> Iterator[RecordBatch]:
        for batch in read_file(file.shown, replace(options_for(format, options), format=format.name)):
            for document in batch.documents if not format.has_records else ():
                if "folders" in document.get("file", ()):
                    document["file"]["folders"] = file.folders
            yield batch

    def _is_fatal(self, outcome: FileOutcome, format: Format, error: InputError) -> bool:
        could_not_open = is_transient(error) and not outcome.documents
        return outcome.file.is_named or (format.has_records and not could_not_open and not self._skips_files)

    @property
    def _skips_files(self) -> bool:
        """Whoever skips bad records does not want a folder to stop at a bad file of them."""
        return self.options.on_bad_record is not None

    def _counting_options(self, outcome: FileOutcome) -> ReadOptions:
        tell = self.options.on_bad_record
        if tell is None:
            return self.options

        def count(error: InputError) -> None:
            outcome.bad_records += 1
            outcome.first_bad_record = outcome.first_bad_record or error
            tell(error)

        return replace(self.options, on_bad_record=count)


def is_transient(error: InputError) -> bool:
    """Whether the system, not the file's content, is at fault, so that another try may succeed."""
    return isinstance(error.__cause__, OSError) and error.__cause__.errno is not None


def _place_of(file: File, lines: Sequence[int], row: int) -> str:
    return place(file.shown, lines[row] if lines else None)


def _record_keys(document: Document) -> tuple[str, ...]:
    """Of a passage: those that its parent kept, among which is a guessed key."""
    parent = document.get("parent") if PASSAGE_COUNT in document else None
    keys = ["text", *(key for key in parent if key != "id")] if isinstance(parent, dict) else document
    return tuple(map(str, keys))


def _has_text(document: Document) -> bool:
    """An empty file is still a document, with its name as its title."""
    return "file" not in document or bool(str(document.get("text", "?")).strip())
