"""[[Links]] between topic files."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from lucid.model import Change, Fact, FactEdit
from lucid.storage.formats.topic_file import link_key

# Code is matched so that it is passed over: `[[ -f x ]]` and `[[table]]` are no links.
_CODE_OR_LINK = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*+`"
    r"|(?<![\w\]])\[\[(?P<name>\w[^\[\]|#\n,$=]*+)(?P<part>#[^\[\]|\n]*+)?"
    r"(?:\|(?P<alias>[^\[\]\n]*+))?\]\]",
    re.DOTALL,
)


def relinking(facts: Iterable[Fact], heirs: Mapping[str, tuple[str, str] | None]) -> Change:
    """Point each link named in `heirs` at that fact's id and name, or leave only its words."""
    from lucid.text.secrets import find_secrets

    def relinked(fact: Fact) -> str:
        def swap(link: re.Match[str]) -> str:
            if not link["name"] or (key := link_key(link["name"])) not in heirs:
                return link[0]
            if (heir := heirs[key]) is None or heir[0] == fact.id:
                return link["alias"] or link["name"]
            return f"[[{heir[1]}|{link['alias']}]]" if link["alias"] else f"[[{heir[1]}]]"

        return _CODE_OR_LINK.sub(swap, fact.text).strip()

    # A fact with a credential cannot be written, and must not hold the change up.
    linking = (fact for fact in facts if "[[" in fact.text and not find_secrets(fact.text))
    edits = (FactEdit(fact, replace(fact, text=relinked(fact))) for fact in linking)
    return tuple(edit for edit in edits if edit.before != edit.after)
