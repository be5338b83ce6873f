"""What a person brings, and what they have said about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

from mva_runtime.files import (
    MAX_BYTES,
    AmbiguousFileError,
    Contents,
    FileError,
    ReadOptions,
    RowSet,
    read_file,
)
from studio.errors import Invalid


@dataclass(frozen=True)
class Upload:
    data: bytes = field(repr=False)
    """At most one byte past the size limit, which is enough to refuse it."""
    filename: str = ""
    """Empty for pasted text."""
    path: Path | None = None
    """Where the file is, if it is on this machine."""

    @classmethod
    def of_file(cls, path: Path) -> "Upload":
        try:
            with path.open("rb") as file:
                return cls(file.read(MAX_BYTES + 1), path.name, path)
        except OSError as error:
            raise Invalid(f"Cannot read {path}: {error.strerror}.") from None

    @property
    def label(self) -> str:
        return PureWindowsPath(self.filename).name or "pasted text"

    @property
    def stem(self) -> str:
        return PureWindowsPath(self.filename).stem

    @property
    def is_sqlite(self) -> bool:
        return self.data.startswith(b"SQLite format 3\0")


@dataclass(frozen=True)
class Answers:
    reading: dict[str, str] = field(default_factory=dict)
    """Values for `ReadOptions`."""
    entries: Sequence[str] = ()
    """The sheets, resources, tables or operations to take. Empty leaves it to the file."""
    name: str = ""
    """What to call the rows, or a new connection."""
    base_url: str = ""
    connection: str = ""
    """A granted connection for an OpenAPI document, in place of a base URL."""
    may_ask: bool = False
    """Whether to ask where a command would take the default."""
    wants_choice: bool = False


class Question(Invalid):
    """Nothing was changed, and an answer lets the import go on. The message is for the command line."""


class WhichReading(Question):
    def __init__(self, ambiguity: AmbiguousFileError) -> None:
        choices = (f"\n  --{ambiguity.option} {value}  ({text})" for value, text in ambiguity.choices.items())
        super().__init__(f"{ambiguity.question} Add one of:{''.join(choices)}")
        self.ambiguity = ambiguity


class WhichEntries(Question):
    def __init__(self, entries: Sequence[RowSet]) -> None:
        super().__init__(f"Choose with --entry from: {some(entry.name for entry in entries)}.")
        self.entries = entries


class WhichAddress(Question):
    def __init__(self, suggestion: str) -> None:
        super().__init__("The document does not say where the API is. Add --base-url https://...")
        self.suggestion = suggestion


def read(upload: Upload, answers: Answers, text_columns: Sequence[str] = ()) -> Contents:
    options = replace(ReadOptions.from_answers(answers.reading), text_columns=text_columns)
    try:
        return read_file(upload.data, upload.filename or None, options)
    except AmbiguousFileError as ambiguity:
        raise WhichReading(ambiguity) from None


def pick(contents: Contents, answers: Answers) -> list[RowSet]:
    picked = contents.pick(answers.entries)
    is_open = len(picked) > 1 or answers.wants_choice or (contents.format == "xlsx" and contents.entries[1:])
    if answers.may_ask and is_open and not answers.entries:
        raise WhichEntries(contents.entries)
    if answers.name and len(picked) > 1:
        raise FileError(
            f"A name fits one set of rows, and {len(picked)} are chosen. Leave it out or choose one."
        )
    return [replace(entry, name=answers.name or entry.name) for entry in picked]


def some(names: Iterable[str], most: int = 20) -> str:
    """A list for a sentence."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
