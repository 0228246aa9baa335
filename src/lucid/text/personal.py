"""Which personal details a text holds."""

import re

_EMAIL = r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.[^\W\d_]{2,24}\b"
_PHONE = (
    r"(?<![\w.+-])(?:\+[1-9](?:[ .()-]{0,2}\d){8,14}"  # international
    r"|(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}"  # North American
    r"|0[1-9]\d{0,3}(?:[ -]\d{2,6}){1,4}(?<=[\d -]{11}))(?![\w-]|[.:]\d)"  # with a trunk zero
    r"|(?i:phone|mobile|\btel\b|\bcell\b|whatsapp|电话|手机|電話"
    r"|전화)[^\d\n]{0,12}\d(?:[ -]?\d){7,12}"
)
_CARD = r"(?<![\w.-])[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{3,6}){2,4})(?![\w-])"
_IBAN = r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b"


def personal_details(text: str) -> tuple[str, ...]:
    """Return which of "email", "phone", "card" and "bank" the text holds."""
    has_digits = re.search(r"\d\d", text) is not None
    ibans = [found for found in re.findall(_IBAN, text) if _is_iban(found)] if has_digits else []
    for iban in ibans:  # its groups of digits would pass for a card or a phone number
        text = text.replace(iban, " ")
    held = {
        "email": "@" in text and re.search(_EMAIL, text),
        "phone": has_digits and re.search(_PHONE, text),
        "card": has_digits and any(map(_passes_luhn, re.findall(_CARD, text))),
        "bank": ibans,
    }
    return tuple(name for name, found in held.items() if found)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    doubled = sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return 13 <= len(digits) <= 19 and (sum(digits[::2]) + doubled) % 10 == 0


def _is_iban(found: str) -> bool:
    code = found.replace(" ", "")
    number = "".join(str(int(character, 36)) for character in code[4:] + code[:4])
    return len(code) >= 15 and int(number) % 97 == 1
