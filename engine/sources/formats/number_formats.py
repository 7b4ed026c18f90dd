"""The text that a spreadsheet shows for a number, by the format code of its cell."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

# Those that a file names by number alone. Short dates follow the reader's country, so they become ISO dates.
BUILT_IN = {
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((3, 5, 6, 37, 38, 41, 42), "#,##0"),
    **dict.fromkeys((4, 7, 8, 39, 40, 43, 44), "#,##0.00"),
    1: "0",
    2: "0.00",
    9: "0%",
    10: "0.00%",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss",
}

_LONGEST_CODE = 255
_TOKEN = re.compile(r'(?i)"[^"]*"|[\\_*].|\[[^]]*\]|general|am/pm|e[+-]|y+|m+|d+|h+|s+|.')
_TIME = re.compile(r"(?i)[ymdhs]+|\[(?:h+|m+|s+)\]")
_DIGITS = ("0", "#", "?")
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


def shown(value: float, code: str, from_1904: bool = False) -> str:
    """A date is followed by its ISO form. Fractions and exponents are given as plain numbers."""
    plain = f"{value:.15g}"
    sections = _sections(code)
    has_own_sign = value < 0 and len(sections) > 1
    tokens = sections[has_own_sign]
    try:
        if any(map(_TIME.fullmatch, tokens)):
            return _moment(value, tokens, from_1904) if value >= 0 else plain
        if not any(token in _DIGITS for token in tokens) or {"/", "E+", "E-"} & set(map(str.upper, tokens)):
            return plain
        return "-" * (value < 0 and not has_own_sign) + _number(abs(Decimal(plain)), tokens)
    except (ArithmeticError, ValueError):  # as for a date after the year 9999
        return plain


def with_iso_date(text: str, iso: str) -> str:
    return text if iso in text else f"{text} ({iso})"


@lru_cache(256)
def _sections(code: str) -> list[list[str]]:
    """The tokens for positive numbers, and then any for negative ones."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_LONGEST_CODE]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, and its country
        return token[2:-1].partition("-")[0]
    return "" if token[0] in "[_*" else token.removeprefix("\\").strip('"')


def _number(value: Decimal, tokens: list[str]) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole = [at for at in range(point) if tokens[at] in _DIGITS]
    fraction = [at for at in range(point, len(tokens)) if tokens[at] in _DIGITS]
    commas = [at for at, token in enumerate(tokens) if token == ","]
    thousands = sum(at > max(whole + fraction) for at in commas)
    value = value.scaleb(2 * tokens.count("%") - 3 * thousands)
    rounded = value.quantize(Decimal(1).scaleb(-len(fraction)), context=_ROUNDING)
    left, _, right = f"{rounded:f}".partition(".")
    left = left.lstrip("0").zfill(sum(tokens[at] == "0" for at in whole))
    right = right.rstrip("0").ljust(sum(tokens[at] == "0" for at in fraction), "0")
    digits = list(left)
    if len(commas) > thousands:
        digits[-4::-3] = [f"{digit}," for digit in digits[-4::-3]]
    pieces = ["" if token in (*_DIGITS, ",") else _literal(token) for token in tokens]
    for at in reversed(whole):  # text may stand between the digits, as in a phone number
        pieces[at] = digits.pop() if digits else ""
    first = whole[0] if whole else point
    pieces[first] = "".join(digits) + pieces[first]
    for at, digit in zip(fraction, right, strict=False):
        pieces[at] = digit
    return "".join(pieces).strip()


def _moment(days: float, tokens: list[str], from_1904: bool) -> str:
    seconds = round(days * 86400)
    # Excel counts a 29 February 1900.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if days < 60 else 30)
    moment = start + timedelta(seconds=seconds)
    codes = [token.lower() for token in tokens]
    places = [at for at, code in enumerate(codes) if _TIME.fullmatch(code)]
    units = "".join(codes[at].lstrip("[")[0] for at in places)
    pieces = [moment.strftime("%p") if own.lower() == "am/pm" else _literal(own) for own in tokens]
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    is_date = False
    for number, at in enumerate(places):
        unit = units[number]
        width = len(codes[at])
        is_minute = unit == "m" and (units[:number].endswith("h") or units[number + 1 :].startswith("s"))
        if codes[at].startswith("["):
            pieces[at] = str(seconds // _SECONDS[unit])
        elif unit in "hs" or (is_minute and width < 3):
            pieces[at] = str({"h": hour, "m": moment.minute, "s": moment.second}[unit]).zfill(width)
        else:
            pieces[at] = _date_part(moment, unit, width)
            is_date = True
    text = "".join(pieces).strip()
    return with_iso_date(text, moment.date().isoformat()) if is_date else text


def _date_part(moment: datetime, unit: str, width: int) -> str:
    if unit == "y":
        return str(moment.year)[-2 if width < 3 else 0 :]
    if width < 3:
        return str(moment.month if unit == "m" else moment.day).zfill(width)
    name = _MONTHS.split()[moment.month - 1] if unit == "m" else _DAYS.split()[moment.weekday()]
    return name[:3] if width == 3 else name
