"""Answers to the questions that an ambiguous file raises."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from mva_runtime.files.errors import FileError, quoted

_CHOICES = {
    "dates": ("day-first", "month-first"),
    "decimal": ("point", "comma"),
    "serials": ("dates", "numbers"),
    "encoding": ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
}


@dataclass(frozen=True)
class ReadOptions:
    """Every answer is text, as a form or a command line gives it. None leaves it to the file."""

    dates: str | None = None
    """How to read 01/02/2024: `day-first` or `month-first`."""
    decimal: str | None = None
    """The decimal mark in 1.234 or 1,234: `point` or `comma`."""
    serials: str | None = None
    """Whether numbers like 45366 in a date column are spreadsheet `dates` or `numbers`."""
    header: str | None = None
    """The number of the line that holds the column names, or `none`."""
    encoding: str | None = None
    """The encoding of a text file that is not UTF-8."""
    text_columns: Collection[str] = ()
    """Columns of a table that are known to hold text, whatever their cells look like."""

    QUESTIONS: ClassVar = ("header", *_CHOICES)

    def __post_init__(self) -> None:
        for option, choices in _CHOICES.items():
            if (value := getattr(self, option)) not in (None, *choices):
                raise FileError(f'The option "{option}" is one of {", ".join(choices)}, not {quoted(value)}.')
        if self.header not in (None, "none") and not str(self.header).isdecimal():
            raise FileError(f'The option "header" is a line number or none, not {quoted(self.header)}.')

    @classmethod
    def from_answers(cls, answers: Mapping[str, object]) -> "ReadOptions":
        """Take the options from a form or from flags, ignoring blanks and other names."""
        given: dict[str, Any] = {name: str(answers[name]) for name in cls.QUESTIONS if answers.get(name)}
        return cls(**given)
