"""What a change of words loses: clauses, values, names and negations."""

import re
from collections.abc import Iterable, Sequence

from lucid.model import FactEdit, Loss
from lucid.text.clauses import can_cut, clause_spans
from lucid.text.containment import normal_form, statements
from lucid.text.secrets import mask

_MOST_TERMS = 40
_TERMS_SHOWN = 6
_TERM = re.compile(
    r"`(?P<code>[^`\n]{1,200})`"
    r"|(?P<negation>(?i:\b(?:no|not|never|none|nor|without|cannot|\w+n['’]t|nicht|nie|nunca|não"
    r"|jamais|не|нет|никогда)\b)|禁止|不要|不|没|勿)"
    r"|(?P<chunk>[$€£~+#/.@]?[A-Za-z0-9][A-Za-z0-9_~%+#@/\\:.,=-]{0,200}|[^\W\d_]+)"
)


def describe_loss(loss: Loss) -> str:
    """Return a choice's loss in a sentence or two, or nothing if it has none."""
    sentences = []
    if loss.terms:
        more = ", …" if loss.terms[_TERMS_SHOWN:] else "."
        sentences.append(f"Loses {', '.join(loss.terms[:_TERMS_SHOWN])}{more}")
    elif loss.readers:
        sentences.append(f"Takes words out of the prompt of {', '.join(loss.readers)}.")
    if loss.new_readers:
        sentences.append(f"Shows it to {', '.join(loss.new_readers)}.")
    return " ".join(sentences)


def lost_terms(text: str, kept: Iterable[str]) -> list[str]:
    """Return the values, names and negations of `text` that none of the `kept` texts has."""
    remaining = {term.casefold() for other in kept for term, _ in _terms(other)}
    lost = (term for term, telling in _terms(text) if telling and term.casefold() not in remaining)
    return list(dict.fromkeys(lost))[:_MOST_TERMS]


def _terms(text: str) -> Iterable[tuple[str, bool]]:
    """Yield each term, and whether it is a value, a name or a negation."""
    text = mask(text)
    openings = {0, *(span.start for span in clause_spans(text))}
    for found in _TERM.finditer(text):
        if found.lastgroup != "chunk":
            yield found[found.lastgroup or 0], True
            continue
        chunk = found[0].rstrip(".,:-")
        is_value = re.search(r"\d|\w[/\\.@_=]\w|^[/~.]|.[A-Z]", chunk) is not None
        is_name = chunk[0].isupper() and found.start() not in openings
        yield chunk, is_value or is_name


def dropped_clauses(old: str, new: str) -> list[str]:
    """Return, in normal form, the clauses whose clean cut makes `new` of `old`; else nothing."""
    kept = statements(new)
    spans = clause_spans(old)
    cut = [span for span in spans if normal_form(span.of(old)) not in kept.clauses]
    rest = tuple(filter(None, (normal_form(span.of(old)) for span in spans if span not in cut)))
    if (statements(old).label, rest) != kept or not can_cut(old, cut):
        return []
    return [normal_form(span.of(old)) for span in cut]


def keeps_every_word(edits: Sequence[FactEdit]) -> bool:
    """Return whether the edits only move the borders between facts, within one store."""

    def chunks(texts: Iterable[str]) -> list[str]:
        return [chunk for text in texts for chunk in text.split() if re.search(r"\w", chunk)]

    before = [edit.before for edit in edits if edit.before]
    after = [edit.after for edit in edits if edit.after]
    if len({fact.store for fact in (*before, *after)}) > 1:
        return False
    return chunks(fact.text for fact in before) == chunks(fact.text for fact in after)
