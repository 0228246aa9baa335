"""Stand-ins for what an editor must not show, which turn back into the real thing on saving."""

import re

from lucid.text.secrets import find_secrets
from lucid.text.visible import visible


class Masking:
    def __init__(self) -> None:
        self._behind: dict[str, str] = {}

    def over(self, text: str, credentials: bool = True) -> str:
        """The text with a stand-in for each hidden character, and for each credential."""
        for secret in reversed(find_secrets(text) if credentials else []):
            stand_in = self._stand_in("••••", secret.value, text)
            text = text[: secret.start] + stand_in + text[secret.end :]
        spelt = visible(text)
        hidden = (c for c in sorted(set(text) - {"\t"}) if c != visible(c) and visible(c) in spelt)
        for character in hidden:
            text = text.replace(character, self._stand_in(visible(character), character, text))
        return text

    def lifted(self, text: str) -> str:
        return re.sub("⟦[^⟦⟧]*⟧", lambda found: self._behind.get(found[0], found[0]), text)

    def _stand_in(self, label: str, hidden: str, text: str) -> str:
        stand_in, number = f"⟦{label}⟧", 1
        while stand_in in text or stand_in in self._behind:
            number += 1
            stand_in = f"⟦{label} {number}⟧"
        self._behind[stand_in] = hidden
        return stand_in
