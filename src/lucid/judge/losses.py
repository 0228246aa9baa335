"""Judges which clauses of a fact were left nowhere when the fact was rewritten or removed.

A rewording, a merge, a translation, an updated value and a passing note are no loss. The
thresholds were chosen on published histories, which `benchmarks/replay_losses.py` replays.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lucid.judge.passing_notes import lasting_passages
from lucid.judge.stale_cues import find_cues
from lucid.judge.wordings import (
    ASIDE,
    BINDING,
    LIMITING,
    ReadText,
    is_address,
    is_translation,
    items_of,
    limits_in,
    orders_in_asides,
    overlap,
    without_idle_only,
    wording,
)
from lucid.model import Fact, without_annotations
from lucid.text.clauses import Span, clause_spans, label_of
from lucid.text.literals import Literal
from lucid.text.passages import Passage
from lucid.text.rewrites import compare, cue_phrases, plain_words

# Returns the highest cosine between a text and any of some others.
Likeness = Callable[[str, Sequence[str]], float]

_SAID = 0.7  # the share of a clause's words with which another text says it
_ALIGNED = 0.4  # the share with which a new clause is what became of it
_PARAPHRASE = 0.62  # the cosine from which two wordings say the same
_SAME_MATTER = 0.42  # the cosine from which a text in the place of another is about the same
_KIN = 0.25  # the share of a fact's words from which another text is a version of it
_UNSAID = 0.8  # the share of a passage's words that such a version must lack
_MUCH = 0.45  # the share of the fact that it must lack, if that is neither a rule nor an address
_SHORT_RULE = 8  # words
_MOST_CLAUSES = 200
_CONTRAST = re.compile(r"(?i), not |instead of|rather than|không phải|而非|不是")
_HEDGE = re.compile(
    r"(?i)\b(?:usually|generally|normally|ideally|preferably|sometimes|rarely|seldom|optional(?:ly)?"
    r"|tr(?:y|ies) (?:not )?to|prefer not|(?:if|where|when) (?:possible|convenient|needed)|may|can"
    r"|unless|except|consider)\b|尽量|最好|除非|(?<!不)可以"
)


class Texts(NamedTuple):
    """What the brain says after a fact has gone."""

    written: Sequence[str]  # came since the fact was last there, and may stand for it
    in_its_place: Sequence[str] = ()  # those of them that stand where it stood
    others: Sequence[str] = ()  # were there beside it, and count only if they say the same


def lost_passages(old: Fact, texts: Texts, likeness: Likeness, today: str) -> list[Passage]:
    """Return the clauses of `old` that are lost."""
    new = [wording(without_annotations(text)) for text in texts.written]
    placed = [wording(without_annotations(text)) for text in texts.in_its_place]
    whole = wording(old.words)
    if _is_translated(whole, new, placed):
        return []
    rewrite = _Rewrite(old, new, placed, list(map(wording, texts.others)), likeness)
    spans = clause_spans(old.text)[:_MOST_CLAUSES]
    found = [passage for span in spans if (passage := rewrite.loss_of(span))]
    if found and not old.protected:
        found = rewrite.beyond_rewording(list(lasting_passages(old, found, today)))
    # Any "only" is worth guarding, but one that describes does not make the loss that of a rule.
    return [
        each._replace(is_rule=rewrite.binds(without_idle_only(each.span.of(old.text))))
        if each.is_rule
        else each
        for each in found
    ]


class _Rewrite:
    """An old fact beside the texts that there are now."""

    def __init__(
        self,
        old: Fact,
        new: Sequence[ReadText],
        placed: Sequence[ReadText],
        others: Sequence[ReadText],
        likeness: Likeness,
    ) -> None:
        self._old, self._placed, self._likeness = old, placed, likeness
        self._whole = whole = wording(old.words)
        self._new = [text for text in new if text.words & whole.words or len(new) < 30]
        self._others = [text for text in others if text.words & whole.words]
        self._label = wording(label_of(old.text)).words
        # A clause that the old fact had too cannot be what became of another of its clauses.
        kept = {clause.text.rstrip(".。") for clause in whole.clauses}
        clauses = (clause for text in self._new for clause in text.clauses)
        self._fresh = [clause for clause in clauses if clause.text.rstrip(".。") not in kept]
        # Where several clauses were reworded at once, small words go as a matter of course.
        is_reworded = (any(self._is_left_of(c, new) for new in self._fresh) for c in whole.clauses)
        self._reworded = sum(is_reworded)
        self._is_compressed = self._reworded > 1

    def loss_of(self, span: Span) -> Passage | None:
        clause = wording(without_annotations(span.of(self._old.text)))
        everywhere = (*self._new, *self._others)
        if not clause.words or _is_markup(span.of(self._old.text)):
            return None
        if any(self._repeats(clause, text) for text in everywhere):
            return None
        is_rule = self.binds(clause.text)
        heirs = (new for new in self._fresh if self._is_left_of(clause, new))
        remnant = max(heirs, key=lambda new: overlap(clause, new), default=None)
        if remnant is None:
            words = clause.text.replace("**", "").rstrip(" .;。").lstrip("*- ")
            return Passage(span, (words,), is_rule) if self._is_dropped(clause) else None
        if is_rule and (terms := self._weakened(clause, remnant)):
            return Passage(span, terms, is_rule, remnant.text)
        terms = self._dropped_orders(clause, remnant) or self._dropped_items(
            clause, remnant, is_rule
        )
        terms = terms or self._dropped_values(clause, remnant)
        adds_little = len(remnant.words - self._whole.words) <= 1 and all(
            map(self._whole.holds, remnant.values)
        )
        return Passage(span, terms, is_rule, remnant.text * adds_little) if terms else None

    def beyond_rewording(self, found: list[Passage]) -> list[Passage]:
        """Return the passages that are too much for a version in other words to stand for.

        Where the fact was only cut, or nothing like it is left, that is all of them.
        """
        kin = self._rewording()
        if kin is None:
            return found
        is_packed = len(self._whole.clauses) > 1
        firm: list[Passage] = []
        loose: list[Passage] = []
        missing: set[str] = set()
        for passage in found:
            clause, lost = (
                wording(passage.span.of(self._old.text)),
                wording(" ".join(passage.terms)),
            )
            unsaid = lost.units - kin.units
            # Where several clauses were reworded, "always" and "only" go as a matter of course.
            is_binding = passage.is_rule and BINDING.search(clause.text)
            if self._is_compressed and "negation" not in limits_in(ASIDE.sub("", clause.text)):
                is_binding = False
            if is_binding and passage.remnant:
                if not is_packed or wording(passage.remnant).share_in(self._whole.words) >= _SAID:
                    firm.append(passage)
            elif not is_packed and self._loses_address(clause):
                firm.append(passage)
            elif len(unsaid) >= _UNSAID * len(lost.units):
                loses_address = not self._is_compressed and lost.has_address
                is_firm = is_binding or loses_address or not is_packed
                (firm if is_firm else loose).append(passage)
                missing |= unsaid
        is_much = len(missing) >= _MUCH * len(self._whole.units)
        return sorted(firm + loose) if is_much else firm

    def _rewording(self) -> ReadText | None:
        """Return the text that says much of the old fact in other words, if there is one."""
        whole = self._whole
        kin = max((*self._new, *self._others), key=lambda t: whole.share_in(t.words), default=whole)
        if len(whole.words & kin.words) < max(3, _KIN * len(whole.words)):
            return None
        is_only_cut = len(kin.words - whole.words) <= 1 and not self._is_compressed
        keeps_wording = not self._reworded and not set(whole.clauses).isdisjoint(kin.clauses)
        return None if kin is whole or is_only_cut or keeps_wording else kin

    def binds(self, clause: str) -> bool:
        """Return whether a clause of the old fact is a rule, by its words or its heading."""
        heading = " ".join((*self._old.context[-1:], label_of(self._old.text)))
        if self._old.kind == "constraint" or BINDING.search(f"{clause}\n{heading}"):
            return True
        return any(cue.family == "rule" and cue.span.start < 3 for cue in find_cues(clause))

    def _repeats(self, clause: ReadText, text: ReadText) -> bool:
        """Return whether the text has all the clause's words, and binds as much."""
        if not clause.words <= text.words:
            return False
        same = [each for each in text.clauses if clause.share_in(each.words) >= 0.5] or [text]
        if not (limits_in(clause.text) or BINDING.search(clause.text)):
            return text in self._new or self._is_on_subject(clause, text)
        rules = (each for each in text.clauses if BINDING.search(each.text))
        said = wording(label_of(text.text)).words.union(*(each.words for each in (*same, *rules)))
        if clause.words - said and len(items_of(clause.text)) > 1:
            return False  # An item of the rule is only mentioned there.
        return any(not self._weakened(clause, each) for each in (*same, text))

    def _is_on_subject(self, clause: ReadText, text: ReadText) -> bool:
        """Return whether a short clause, such as "port 80", is about the same thing there."""
        return len(clause.words) > 3 or not self._label or bool(self._label & text.words)

    def _is_left_of(self, clause: ReadText, new: ReadText) -> bool:
        shared = clause.words & new.words
        if clause.frame and clause.frame == new.frame:
            return True
        if clause.share_in(new.words) >= _ALIGNED:
            return len(shared) > 1 or len(clause.words) <= 2
        return bool(shared) and new.share_in(clause.words) >= _SAID

    def _is_dropped(self, clause: ReadText) -> bool:
        """Return whether a clause that no single new clause continues is gone altogether."""
        is_whole_fact = len(self._whole.clauses) == 1
        is_scrap = len(plain_words(clause.text)) < 2 and not (
            clause.values or limits_in(clause.text)
        )
        is_emphasis = clause.text.endswith(("!", "！")) and len(clause.words) <= 3
        if (is_scrap or is_emphasis) and not is_whole_fact:
            return False
        for heir in filter(self._is_heir, self._new):
            is_reworded = not heir.words <= self._whole.words
            is_translated = heir.language != self._whole.language
            if clause.share_in(heir.words) >= (0.34 if is_reworded else 0.5) or is_translated:
                return self._loses_values(clause)
        if any(self._says_too(text, clause) for text in self._others):
            return False
        if is_whole_fact and not self.binds(clause.text) and self._is_updated():
            return self._loses_address(clause)
        if self._likeness(clause.text, [each.text for each in self._fresh]) >= _PARAPHRASE:
            return self._loses_address(clause)
        return True

    def _says_too(self, text: ReadText, clause: ReadText) -> bool:
        """Return whether a text that was there before has the clause's words, limits and values."""
        return (
            any(clause.share_in(each.words) >= _SAID for each in text.clauses)
            and limits_in(clause.text) <= limits_in(text.text)
            and all(map(text.holds, clause.values))
            and self._is_on_subject(clause, text)
        )

    def _is_updated(self) -> bool:
        """Return whether a fact of one clause has given way to another on the same matter."""
        fields = (text for text in self._new if len(text.clauses) == 1)
        if self._label and any(
            wording(label_of(each.text)).words == self._label for each in fields
        ):
            return True
        short = [text.text for text in self._placed if len(text.clauses) == 1]
        opening = _opening(self._whole.text)
        is_same_opening = opening and opening in map(_opening, short)
        return bool(is_same_opening) or self._likeness(self._whole.text, short) >= _SAME_MATTER

    def _is_heir(self, text: ReadText) -> bool:
        return overlap(self._whole, text) >= 0.25 or self._whole.share_in(text.words) >= 0.5

    def _has_new_values(self) -> bool:
        return any(not self._whole.holds(value) for each in self._fresh for value in each.values)

    def _loses_values(self, clause: ReadText) -> bool:
        return any(self._is_gone(value) for value in clause.values if is_address(value))

    def _loses_address(self, clause: ReadText) -> bool:
        """Return whether an address is gone, and no other has come that may stand for it."""
        come = (v for each in self._fresh for v in each.values if not self._whole.holds(v))
        return self._loses_values(clause) and not any(map(is_address, come))

    def _is_gone(self, value: Literal) -> bool:
        if re.match(r"\d{4}[-/.]\d|(?:e\.g|i\.e)", value.text):  # A date says when it was noted.
            return False
        holders = [text for text in self._new if value.is_distinctive or self._is_heir(text)]
        holders += self._others if value.is_distinctive else ()
        return not any(text.holds(value) for text in holders)

    def _weakened(self, clause: ReadText, new: ReadText) -> tuple[str, ...]:
        """Return the negations and limits that the new wording lacks, or what softens it."""
        hedges = [found[0] for found in _HEDGE.finditer(new.text)]
        is_close = clause.share_in(new.words) >= 0.6
        binding = BINDING.search(clause.text)
        if hedges and is_close and binding and not _HEDGE.search(clause.text):
            is_exception = hedges[0].lower() in ("unless", "except", "除非")
            if not BINDING.search(new.text) or (is_exception and len(limits_in(clause.text)) < 2):
                return (f"adds: {hedges[0]}",) if is_exception else (binding[0].strip(),)
        # An aside may be dropped whole. One that stays without its "not" says the opposite.
        kept = {wording(aside).words for aside in ASIDE.findall(new.text)}
        core = ASIDE.sub(lambda aside: aside[0] * (wording(aside[0]).words in kept), clause.text)
        is_bare_cut = new.words <= clause.words and not _CONTRAST.search(core)
        families = {family for family, _ in cue_phrases(new.text)}
        negations = sum(family == "negation" for family, _ in cue_phrases(core))
        if negations == 2 and "negation" not in families and families & {"order", "restriction"}:
            return ()  # "Never X without Y" has become "Y before X".
        is_shortened = is_bare_cut and new.words < clause.words
        limiting: tuple[str, ...] = (*LIMITING, "order", "condition") if is_shortened else LIMITING
        old, now = (
            [phrase for family, phrase in cue_phrases(text) if family in limiting]
            for text in (core, new.text)
        )
        if len(now) >= len(old):
            return ()
        heirs = [text.text for text in self._new if new in text.clauses] or [new.text]
        lost = compare([core], heirs).lost
        # A contrast that goes with its words, as in "use A, not B", leaves the rule as it was.
        return tuple(
            phrase
            for phrase in old
            if phrase in lost
            and (BINDING.search(phrase) or wording(phrase).share_in(new.words) > 0.5 or is_bare_cut)
        )

    def _dropped_orders(self, clause: ReadText, new: ReadText) -> tuple[str, ...]:
        """Return the rules of an aside, as in "use A — never B", that are said nowhere now."""
        if limits_in(new.text) - limits_in(clause.text):  # It has become "use only A".
            return ()
        everywhere = [each for text in (*self._new, *self._others) for each in text.clauses]
        is_reworded = not new.words <= clause.words and any(map(limits_in, ASIDE.findall(new.text)))
        dropped: list[str] = []
        for order in orders_in_asides(clause.text):
            left = [each for each in orders_in_asides(new.text) if each.words < order.words]
            matter = frozenset(plain_words(BINDING.sub("", order.text))) & order.words
            if left:
                dropped += self._dropped_items(order, left[0], is_rule=True)
            elif not is_reworded and not any(
                2 * len(matter & each.words) >= len(matter) for each in everywhere
            ):
                dropped.append(order.text)
        return tuple(dropped)

    def _dropped_items(self, clause: ReadText, new: ReadText, is_rule: bool) -> tuple[str, ...]:
        """Return the items of a list, as in "X or Y", that the new wording leaves out."""
        items, left = items_of(clause.text), items_of(new.text)
        new_words = len(new.words - self._whole.words)
        if len(items) < 2 or (len(left) >= len(items) and not is_rule):
            return ()
        if is_rule and new.words < clause.words and len(left) < len(items):
            return self._cut_items(clause, new, items)
        # In a thorough rewriting an item may well be there in other words.
        is_short_rule = is_rule and len(clause.words) <= _SHORT_RULE
        if new.share_in(clause.words) < 0.5 or new_words > (3 if is_short_rule else 0):
            return ()
        near = [text for text in self._new if self._is_heir(text) or new in text.clauses]
        said = frozenset().union(*(text.words for text in near))
        new_items = [item.text for item in left if not item.words <= self._whole.words]
        return tuple(
            item.text.strip(" .;。*")
            for item in items
            if item.words
            and item.share_in(said) <= (0.5 if len(item.words) == 2 else 0.34)
            and not (item.values and self._has_new_values())
            and not any(self._has_item(text, item, is_rule) for text in (*self._new, *self._others))
            and self._likeness(" ".join(_unsaid(item, said)), new_items) < _SAME_MATTER
        )

    def _cut_items(
        self, rule: ReadText, new: ReadText, items: Sequence[ReadText]
    ) -> tuple[str, ...]:
        """Return what was cut from a rule's list, however short, unless another rule has it."""
        texts = (*self._new, *self._others)
        others = [each for text in texts for each in text.clauses if each != new]
        cut = []
        for item in items:
            unsaid = item.words - new.words
            # Items share their verb and their tail, so one word may be all that tells them apart.
            is_word = len(unsaid) < 0.5 * len(item.words)
            is_said = any(self._has_item(text, item, True) for text in texts) or any(
                unsaid <= each.words and rule.share_in(each.words) >= 0.5 for each in others
            )
            if unsaid and not is_said:
                words = " ".join(_unsaid(item, new.words)) if is_word else item.text
                cut.append(words.strip(" .;。*"))
        return tuple(cut)

    def _has_item(self, text: ReadText, item: ReadText, is_rule: bool) -> bool:
        for each in text.clauses:
            if item.words <= each.words:
                if is_rule and BINDING.search(f"{each.text}\n{label_of(text.text)}"):
                    return True
                if not is_rule and (len(item.words) > 1 or self._is_heir(text)):
                    return True
        return False

    def _dropped_values(self, clause: ReadText, new: ReadText) -> tuple[str, ...]:
        """Return the values that are gone, unless others stand in their place."""
        gone = [value for value in clause.values if self._is_gone(value) and value.text[1:]]
        come = [value for value in new.values if not self._whole.holds(value)]
        # A bare number that goes in a rewording is mostly a date, a count or a step's number.
        if not new.words <= self._whole.words:
            gone = [value for value in gone if value.has_unit or is_address(value)]
        if come:  # A new number does not stand for a path.
            gone = [] if any(map(is_address, come)) else list(filter(is_address, gone))
        return tuple(value.text for value in gone)


def _opening(text: str) -> list[str]:
    """Return the first word that says something, such as the verb of "The user lives in Ghent"."""
    return [word for word in plain_words(text) if word != "user"][:1]


def _unsaid(item: ReadText, said: frozenset[str]) -> list[str]:
    return [word for word in item.text.split() if not said.issuperset(plain_words(word))]


def _is_translated(old: ReadText, new: Sequence[ReadText], placed: Sequence[ReadText]) -> bool:
    """Return whether a new text is the old one in another language.

    If the old one lives on in its own, such a text is only its neighbour in a bilingual memory.
    """
    if any(text.language == old.language and overlap(old, text) >= 0.5 for text in new):
        return False
    near = (text for text in new if text in placed or old.values or old.words & text.words)
    return any(is_translation(old, text) for text in near)


def _is_markup(text: str) -> bool:
    """Return whether a clause is only a heading, a lead-in or a program's tag."""
    return text.rstrip("*_ ").endswith((":", "：")) or bool(re.match(r"#+ |<!--|\[\w+=", text))
