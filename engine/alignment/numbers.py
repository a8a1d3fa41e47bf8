"""Spelling out numbers as an English speaker is most likely to say them."""

import re

ONES = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
POWERS = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth",
}  # fmt: skip
UNITS = {"$": "dollars", "£": "pounds", "€": "euros"}
SIGNS = {"%": "percent", "&": "and", "+": "plus", "=": "equals", "@": "at", "°": "degrees"}

NUMBER = re.compile(r"([$£€]?)(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+)|(st|nd|rd|th)\b|:00\b)?", re.ASCII)


def spelled_out(text: str) -> str:
    """Replace the digits and signs in lower-case text with words."""
    return NUMBER.sub(_reading, text).translate({ord(sign): f" {word} " for sign, word in SIGNS.items()})


def _reading(match: re.Match[str]) -> str:
    unit, whole, decimals, ordinal = match.groups()
    digits = whole.replace(",", "")
    if len(digits) > 12 or (len(digits) > 1 and digits[0] == "0"):
        words = _digits(digits)
    elif re.fullmatch(r"(1[1-9]|20)[1-9]\d|1[1-9]00", match[0]):  # Probably a year.
        words = _cardinal(int(digits[:2])) + (_cardinal(int(digits[2:])) if int(digits[2:]) else ["hundred"])
    else:
        words = _cardinal(int(digits))
    if ordinal:
        words[-1] = ORDINALS.get(words[-1], re.sub("y$", "ie", words[-1]) + "th")
    if unit:
        words += [UNITS[unit], *(_cardinal(cents) if decimals and (cents := int(decimals[:2])) else [])]
    elif decimals:
        words += ["point", *_digits(decimals)]
    return f" {' '.join(words)} "


def _digits(digits: str) -> list[str]:
    return ["oh" if digit == "0" else ONES[int(digit)] for digit in digits]


def _cardinal(number: int) -> list[str]:
    if number < len(ONES):
        return [ONES[number]]
    size = next((power for power in POWERS if number >= power), 10)
    count, rest = divmod(number, size)
    leading = [*_cardinal(count), POWERS[size]] if size in POWERS else [TENS[count - 2]]
    return leading + (_cardinal(rest) if rest else [])
