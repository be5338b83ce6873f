"""Numbers as people write them."""

import re
import unicodedata
from decimal import Decimal

_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d{1,40})?", re.ASCII)
_UNIT = (
    r"[$€£¥₹₩%]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|BRL|R\$"
    r"|[mk]?g|[mck]?m|m?[lL]|m?s|min|h|lbs?|oz|ft|mi|kWh?|[kKMGT]B|°[CF]|pcs"
)
_WITH_UNIT = re.compile(
    rf"(?P<sign>[-(]?)(?P<before>[$€£¥₹₩]|R\$|[A-Z]{{3}}(?= ))? ?"
    rf"(?P<number>[-(]?[\d.,][\d.,' ]*?[-)]?) ?(?P<after>{_UNIT})?(?P<close>\)?)"
)


def _spelling(mark: str, group: str) -> re.Pattern[str]:
    """A leading zero marks an identifier such as 007, so it is no number."""
    whole = rf"0|[1-9]\d*|[1-9]\d{{0,2}}(?:(?:[{group}' ]\d{{3}})+|(?:{group}\d\d)+{group}\d{{3}})"
    return re.compile(rf"-?(?:(?:{whole})(?:{mark}\d+)?|{mark}\d+)(?:[eE][-+]\d\d?)?", re.ASCII)


_SPELLINGS = {"point": _spelling(r"\.", ","), "comma": _spelling(",", r"\.")}
_TO_PLAIN = {"point": str.maketrans("", "", ",' "), "comma": str.maketrans(",", ".", ".' ")}
_SHORT_EXPONENT = re.compile(r"(?<=[.,]\d)(\d*[eE])(?=\d\d?$)")
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019", "--'")


def exact_number(text: str) -> int | float | str:
    """A plainly written number as a JSON number, or as text where a float would change it."""
    number = float(text)
    if repr(number) == text and not number.is_integer():
        return number
    exact = Decimal(text)
    if exact == exact.to_integral_value() and abs(number) < 2**53:
        return int(exact)
    if text.lstrip("-").isdecimal():
        return text  # It may be an ID. Even a float that equals it is spelled another way.
    # Seventeen digits are how programs spell a float in full: 0.10000000000000001 is 0.1.
    spelled_in_full = len(text.partition(".")[2]) > 4 and exact == Decimal(f"{number:.17g}")
    return number if spelled_in_full or exact == Decimal(repr(number)) else f"{exact:f}"


def read_number(text: str, decimal: str) -> int | float | str | None:
    """The number that a cell holds if `decimal` is its decimal mark, else None."""
    if plain := _PLAIN.fullmatch(text):
        if not plain[1]:
            return int(text)
        if decimal == "point":
            return exact_number(text)
    if len(text) > 60:
        return None
    if not text.isascii():
        text = _plain_characters(text)
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    elif text.startswith("+") and (len(text) < 8 or "." in text or "," in text):
        text = text[1:]  # Anything longer may be a phone number.
    if not _SPELLINGS[decimal].fullmatch(_SHORT_EXPONENT.sub(r"\1+", text)):
        return None
    return exact_number(text.translate(_TO_PLAIN[decimal]))


def is_unit(text: str) -> bool:
    """Whether text is a common currency or unit of measure."""
    return re.fullmatch(_UNIT, text) is not None


def split_unit(text: str) -> tuple[str, str]:
    """`$1,200` as `1,200` and `$`. Text that carries no unit comes back with an empty one."""
    found = _WITH_UNIT.fullmatch(_plain_characters(text)) if len(text) < 40 else None
    if not found or (found["before"] and not is_unit(found["before"])):
        return text, ""
    unit = " ".join(filter(None, (found["before"], found["after"])))
    return found["sign"] + found["number"] + found["close"], unit


def _plain_characters(text: str) -> str:
    if any(unicodedata.category(character) == "No" for character in text):
        return text  # Compatibility forms would turn 10² into 102.
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
