"""Facts that say nothing: a template that nobody filled in, or a scrap of chat."""

import re

from lucid.text.clauses import label_of
from lucid.text.words import fold

_BLANK = (
    r"tbd|tba|todo|n/?a|none(?: yet| so far)?|nothing(?: here| recorded| saved)?(?: yet| so far)?"
    r"|empty|unknown|not (?:set|specified|provided|filled in)(?: yet)?|no (?:\w+ ){1,2}yet"
    r"|placeholder.*|lorem ipsum.*|x{3,}|to be (?:filled|added|determined|completed|written).*"
    r"|fill (?:\w+ )?(?:in|out)\b.*|test(?: entry| memory)?"
    r"|(?:add|insert|enter|write|put|describe|list|your)\b.*\b(?:here|later|below)|.* goes here"
    r"|optional|coming soon|(?:пока )?пусто|(?:noch )?leer|vacío|vazio|por (?:completar|definir)"
    r"|pendiente|à (?:compléter|remplir)|(?:ここに|在此|此处|여기에).{0,8}"
    r"|a preencher|待(?:补充|填写|定|填)|暂无|无|空|未(?:記入|定|設定)|なし|없음|미정"
)
# All that a scrap of conversation, saved by mistake, consists of.
_CHATTER = (
    r"(?:(?:ok(?:ay)?|yes|no|sure|thanks|thank you|got it|noted|understood|done|saved|hello|hi"
    r"|continue|(?:i ?)?(?:will|'ll) (?:remember|keep)|that|this|it|in mind|for (?:next time|later)"
    r"|from now on|(?:to |in )?memory|updated|user said"
    r"|go ahead|用户说|好的|继续|收到|谢谢|已记住|已保存|了解|はい|네|알겠습니다)\W*){1,8}"
)
# An agent's own reply, or a trial of its memory tool.
_ABOUT_SAVING = (
    r"^[^\"“:]{0,30}\bi(?:['’]ve| have) (?:saved|stored|noted|added) (?:that|this|it)\b"
    r"|^(?:this is (?:just )?a )?test\b(?:.{0,20}|.{0,20}\b(?:entry|memory)\b.{0,40})\bignore\W*$"
)
_SLOT = (
    r"\{\{[^{}]{0,80}\}\}|<[^<>@/]{1,80}>|\[[^\[\]]{0,80}\](?!\()|_\([^()]{0,200}\)_"
    r"|<!--.{0,300}?-->"
)


def is_junk(text: str) -> bool:
    """Whether nothing is left once headings, labels and blanks to fill in are taken away."""
    if len(text) > 1500:
        return False
    if re.fullmatch(_CHATTER, fold(text)) or re.search(_ABOUT_SAVING, fold(text)):
        return True
    # A bar or a rule to write on ends a field of a form, as a new line does.
    for line in re.split(r"\n|_{3,}| \| ", re.sub(_SLOT, "", text.lower())):
        line = re.sub(r"^(?:\d+\|)+", "", line).strip().lstrip("-•+> ")
        if re.match(r"#{1,6} ", line) and not re.search(r": *\w", line) and len(line.split()) < 5:
            continue
        said = line[len(label_of(line)) :].strip(" \t-*_.…?()（）[]—–|=#§。")
        if re.search(r"[^\W\d]|\d\d|[^\x00-\u25ff]", said) and not re.fullmatch(_BLANK, said):
            return False
        # "Allergies: none" is an answer, and so is "Children: 2".
        if label_of(line) and re.fullmatch(r"none|optional|unknown|test|\d|无|なし|없음", said):
            return False
    return True
