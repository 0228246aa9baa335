"""Whether a text is about a passing moment, or is a template that nobody filled in."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from lucid.text.clauses import Span, clause_spans, label_of
from lucid.text.values import MONTHS
from lucid.text.words import fold


class Cue(NamedTuple):
    weight: float
    says: str  # completes "It reads as ..."
    words: str  # a pattern, matched as whole words
    unspaced: str = ""  # a pattern for scripts without spaces, matched anywhere


class Passing(NamedTuple):
    says: str
    phrases: tuple[str, ...]
    spans: list[Span]  # the clauses that pass, if others last


_DONE = (
    "fixed|finished|completed|merged|deployed|submitted|uploaded|sent|ordered|booked|pushed|shipped"
    "|installed|resolved|restarted|rebooted|cleared|drafted|posted|published|filed|emailed|called"
    "|asked|paid|ran|tried|started|stopped|paused|failed|died|crashed|went|got|left|created|added"
    "|updated|reviewed|tested|applied|wrote|did|made|took|met|spent|flashed|returned|received"
)
_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_CUES = (
    Cue(
        2,
        "a note on a running process",
        r"(?:pid|process id|job id)[ :=#]*\d+|proc_[0-9a-f]{6,}|(?:still|currently|now|left) running"
        r"|running in (?:the background|tmux|screen)",
        r"进程号|プロセスid",
    ),
    Cue(
        1.5,
        "the progress of a task",
        r"\d[\d,.k]* (?:of|out of|von|de|из|sur|di) (?:the |about )?\d[\d,.k]*"
        r"|(?:step|epoch|batch|page|phase|round) \d+ ?/ ?\d+|\d+ ?/ ?\d+ (?:\w+ )?(?:done|complete\w*|pass\w*)"
        r"|(?:is|now|are) at \d+ ?%|\d+ ?% (?:done|complete\w*|through)|half(?:way)? (?:done|finished|through)"
        r"|(?:steps?|items?|files?|pages?) [\d–-]+ (?:\w+ ){0,5}(?:done|left|next)|\d+ \w+ left|mid-\w+ing|mid-task"
        r"|current (?:task|status|focus|step)|halfway|in progress|under ?way|wip|so far|(?:\w+s|\d+\w*) (?:to go|remaining|remain)"
        r"|(?:stopped|stuck|paused|left off|got as far) (?:at|on|as)|(?:continue|resume|pick up) (?:from|at|with)"
        r"|in the middle of|(?:currently|now) (?:working on|debugging|investigating|fixing|migrating|testing)"
        r"|bisher|in arbeit|hasta ahora|en curso|en cours|em andamento|in corso|остановил\w+|в процессе",
        r"正在|进行中|進行中|作業中|途中|做到|进度|已完成|完成了|진행 ?중|작업 ?중|까지 (?:완료|끝)",
    ),
    Cue(
        1.5,
        "something that is being waited for",
        r"awaiting|(?:still|am|is|are|now|currently) waiting|waiting (?:on|for|to)|not (?:\w+ ){0,3}yet"
        r"|(?:\w+n't|no) (?:\w+ ){0,4}yet|yet to|not started|still (?:needs?|to|has to|have to|open|missing|owes?)"
        r"|(?:is|are|restart|reboot) still pending|still (?:shows?|says|down|broken|failing|stuck|in the|out)|(?<!to )(?:in|under) review|(?:should|will) be (?:ready|back|done|here)"
        r"|(?:said|says) (?:he|she|they|it)(?:'d|'ll| would| will)|(?:has|have)n't (?:decided|replied|answered|heard|confirmed)"
        r"|(?:needs?|awaits) a (?:restart|reboot)|pending (?:restart|reboot|review|approval|reply|confirmation)|blocked (?:on|by)"
        r"|(?:is|are) queued|check back|eta|(?:delivery|reply|results?|arrival) (?:is )?expected|overdue|holding off"
        r"|noch (?:nicht|kein\w*|offen|aus)|(?:wartet|warten|fehlt|fehlen|steht) noch|todavía|aún no|pendiente"
        r"|esperando|faltan?|faltam|pas encore|en attente|ainda não|aguardando|non ancora|in attesa|nog niet"
        r"|(?:пока|ещё|еще) нет?|жд[её]м|ожида\w+",
        r"还在|等待|等(?:反馈|回复|结果|通知|审核)|跑完|还剩|还没|还未|尚未|还差|待(?:确认|审核|处理|回复|重启|验证|办)|待ち(?!合)|まだ|未完了|대기 ?중|기다리|아직",
    ),
    Cue(
        1.5,
        "tied to the day on which it was written",
        r"today|tonight|yesterday|tomorrow|this (?:morning|afternoon|evening|week(?:end)?|session|sprint)"
        rf"|last (?:night|session)|next week|(?:this|next|last) {_DAY}|right now|just now|at the moment|as i write"
        r"|end of (?:the )?day|eod|until (?:midnight|noon)|in a (?:couple of|few) (?:hours|days)|earlier today"
        r"|(?:\d+|an?|few) (?:minutes?|hours?) ago|heute|gestern|übermorgen|(?<!am )(?<!jeden )morgen|diese woche"
        r"|hoy|ayer|anoche|(?<!la )mañana|esta (?:semana|tarde|noche|noite)|aujourd'hui|demain|ce (?:matin|soir)"
        r"|cette semaine|hoje|ontem|amanhã|oggi|ieri|domani|vandaag|сегодня|вчера|завтра|на этой неделе",
        r"今天|今晚|今早|昨天|昨晚|明天|后天|本周|这周|下周|刚刚|刚才|刚[把给发]|今日|昨日|明日|今朝|今夜|今週|来週|오늘|어제|내일|이번 주|다음 주",
    ),
    Cue(
        1.5,
        "the outcome of a task",
        r"(?:pr|mr|pull request|issue|ticket) ?[#!]?\d+ (?:\S+ ){0,5}?(?:merged|closed|open(?:ed)?|submitted|approved)"
        r"|(?:merged|opened|closed|submitted) (?:pr|mr|pull request|issue) ?[#!]?\d+|(?:incident|outage) (?:on |of )?\d"
        r"|(?:is|are|went) (?:down|offline) since|caíd[oa] desde|(?:ci|build|tests?) (?:is |are |now )?(?:green|passed|passing|clean)|successfully",
        r"已(?:提交|合并|修复|部署|发送|上传|下单|推送|重启)|済み|完了しました|완료했|제출했",
    ),
    Cue(
        1,
        "a thing to do",
        r"to-?do|next steps?|next up|follow[ -]up|need to (?:check|ask|call|finish)|remind (?:user|me|them)"
        r"|will (?:look|check|try|retry|finish|do|send|resume)|try again|retry|chase|when (?:done|it finishes)",
        r"下一步|记得|待办|予定|예정",
    ),
    Cue(
        1,
        "temporary",
        r"for now|temporar(?:y|ily)|for the time being|meanwhile|in the meantime|one-off|until (?:then|it|the \d+)"
        rf"|(?:by|until|till|before|due) {_DAY}|vorerst|vorübergehend|por ahora|pour l'instant|временно",
        r"暂时|临时|一時的|임시",
    ),
    Cue(
        0.5,
        "a present state",
        r"currently|still|current(?= \w+:| \w+ is)|status|pending|as of|latest",
        "目前|当前|現在|현재",
    ),
    Cue(
        1,
        "a price of the moment",
        r"(?:trading|closed|trades|quoted) at \W?\d+|(?:price|balance|equity|p&l|pnl)(?: now| is| was| at|:)+ \W?\d+"
        r"|(?:up|down) \d[\d.]* ?%",
        r"现价|收盘价|余额",
    ),
)
_PAST = rf"^\w{{3,}}ed (?:the|a|an) |(?:^|[.:;] )(?:just |have |user |i |we )?(?:{_DONE})\b|\b(?:was|were|is|are) (?:{_DONE}|done)\b"
_ONGOING = r"\b(?:is|are|am|i'm|we're) (?:being \w+ed|\w{3,}ing)\b|^\w{3,}ing (?:the|a|an) |\b(?:has|have) \w+ed\b"
# Signs of a rule, a habit or a lesson, which lasts whatever other words it holds.
_LASTING = (
    r"\b(?:always|never|every|each|whenever|any|must|should|prefers?|likes?|wants?|usually|daily|weekly"
    r"|nightly|monthly|by default|rule|policy|lesson|gotcha|workaround|root cause|tip|means|otherwise"
    r"|immer|nie|jede[nrs]?|siempre|nunca|cada|toujours|jamais|chaque|sempre|всегда|никогда|кажд\w+)\b"
    r"|^(?:if|when|do not|don't|use)\b|: (?:if|when)\b|每|总是|必须|一律|禁止|不要|偏好|喜欢|教训|踩坑|毎|必ず|항상|매[일주]"
)
_EVENT = (
    r"\b(?:due|deadline|scheduled|booked|appointment|meeting|call|flight|trip|visit|exam|interview|promo"
    r"|sale|runs|until|till|expected|arriv\w+|delivery|webinar|party|away|out of office|expires?|ends?"
    r"|termin|bis|hasta|cita|jusqu\w*|até|назначен\w*)\b|截止|之前|会议|まで|締切|까지|마감"
)
_SINCE = (
    r"(?:since|born|birthday|anniversary|married|joined|registered|signed|published|founded|started|diagnosed|as of|from|confirmed"
    r"|verified|noted|found|learn\w+|decided|updated|seit|desde|depuis)\b[^.;]{0,25}$|\([^)]*$"
)
_MONTH = "|".join(month[:3] for month in MONTHS)
_DATES = (
    r"(?P<y>20\d\d)[-/.年] ?(?P<m>\d\d?)[-/.月] ?(?P<d>\d\d?)",
    r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>20\d\d)",
    rf"(?P<d>\d\d?)(?:st|nd|rd|th)? (?P<m>{_MONTH})[a-z]*\.?,? (?P<y>20\d\d)",
    rf"(?P<m>{_MONTH})[a-z]*\.? (?:\d\d?[-–])?(?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>20\d\d)",
    # A month in another language, or a day and month in either order: the year is enough.
    r"\d\d?\.?(?: de)? [^\W\d]{3,10}(?: de)? (?P<y>20\d\d)|\d\d?/\d\d?/(?=20\d\d)",
)
_ENOUGH = 1.5

_BLANK = (
    r"tbd|tba|todo|n/?a|none(?: yet| so far)?|nothing(?: here| recorded| saved)?(?: yet| so far)?|empty|unknown"
    r"|not (?:set|specified|provided|filled in)(?: yet)?|no (?:\w+ ){1,2}yet|placeholder.*|lorem ipsum.*|x{3,}"
    r"|to be (?:filled|added|determined|completed|written).*|fill (?:\w+ )?(?:in|out)\b.*|test(?: entry| memory)?"
    r"|(?:add|insert|enter|write|put|describe|list|your)\b.*\b(?:here|later|below)|.* goes here|optional|coming soon"
    r"|(?:пока )?пусто|(?:noch )?leer|vacío|vazio|por (?:completar|definir)|pendiente|à (?:compléter|remplir)"
    r"|(?:ここに|在此|此处|여기에).{0,8}|test\b.{0,20}\bignore|a preencher|待(?:补充|填写|定|填)|暂无|无|空|未(?:記入|定|設定)|なし|없음|미정"
)
# All that a scrap of conversation, saved by mistake, consists of.
_CHATTER = (
    r"(?:(?:ok(?:ay)?|yes|no|sure|thanks|thank you|got it|noted|understood|done|saved|hello|hi|continue"
    r"|(?:i )?(?:will|'ll) remember(?: that| this)?|(?:to |in )?memory|updated|user said|go ahead"
    r"|用户说|好的|继续|收到|谢谢|已记住|已保存|了解|はい|네|알겠습니다)\W*){1,6}"
)
_SLOT = r"\{\{[^{}]{0,80}\}\}|<[^<>@/]{1,80}>|\[[^\[\]]{0,80}\](?!\()|_\([^()]{0,200}\)_|<!--.{0,300}?-->"


def is_template(text: str) -> bool:
    """Whether nothing is left once headings, labels and blanks to fill in are taken away."""
    if len(text) > 1500:
        return False
    if re.fullmatch(_CHATTER, fold(text)):
        return True
    for line in re.sub(_SLOT, "", text.lower()).split("\n"):
        line = re.sub(r"^(?:\d+\|)+", "", line).strip().lstrip("-•+> ")
        if re.match(r"#{1,6} ", line) and not re.search(r": *\w", line):
            continue
        said = line[len(label_of(line)) :].strip(" \t-*_.…?()（）[]—–|=#§。")
        if re.search(r"[^\W\d]|\d\d|[^\x00-\u25ff]", said) and not re.fullmatch(_BLANK, said):
            return False
        # "Allergies: none" is an answer, and so is "Children: 2".
        if label_of(line) and re.fullmatch(r"none|optional|unknown|test|\d|无|なし|없음", said):
            return False
    return True


def passing(text: str, today: str) -> Passing | None:
    """What makes a text read as a note of the moment, if enough does."""
    folded = fold(text[:3000]).replace("’", "'")
    hits = list(_cues(folded, today))
    if not hits:
        return None
    score = sum(weight for weight, _, _ in hits)
    score += 0.5 * bool(re.search(_PAST, folded)) + 0.5 * bool(re.search(_ONGOING, folded))
    score -= min(2, len(re.findall(_LASTING, folded))) * 0.75
    clauses = clause_spans(text)
    if len(clauses) > 4:  # a long, lasting fact may hold one passing word
        score -= 0.5
    if score < _ENOUGH:
        return None
    phrases = tuple(_as_written(phrase, text) for _, _, phrase in hits)
    spans = [span for span in clauses if any(p in span.of(text) for p in phrases)]
    return Passing(max(hits, key=lambda hit: hit[0])[1], phrases, spans if spans != clauses else [])


def _cues(folded: str, today: str) -> Iterator[tuple[float, str, str]]:
    # Words in quotation marks or code are mentioned, and not meant.
    folded = re.sub(r'"[^"\n]{1,60}"|`[^`\n]{1,200}`|“[^”\n]{1,60}”', " ", folded)
    for cue in _CUES:
        found = re.search(rf"\b(?:{cue.words})(?!\w)", folded)
        if not found and not folded.isascii():
            found = re.search(cue.unspaced, folded)
        if found:
            yield cue.weight, cue.says, found[0]
    if stamp := re.search(r"^.{0,40}?(20\d\d-\d\d-\d\d[ t]\d\d:\d\d)", folded):
        yield 1, "a line of a log", stamp[1]
    dates = list(_dates(folded)) if "20" in folded else []
    if dates and not re.search(_SINCE, folded[: dates[0][1].start()]):
        day, found = max(dates, key=lambda dated: dated[0])
        # The word for the event stands near its date.
        if not re.search(_EVENT, folded[max(0, found.start() - 60) : found.end() + 30]):
            yield 0.75, "an event of one day", found[0]
        elif day < today:
            yield 1.5, "an event that is past", found[0]


def _dates(folded: str) -> Iterator[tuple[str, re.Match[str]]]:
    for pattern in _DATES:
        for found in re.finditer(pattern, folded):
            parts = {"m": "12", "d": "31"} | found.groupdict()
            month = parts["m"] if parts["m"].isdigit() else _MONTH.index(parts["m"]) // 4 + 1
            with suppress(ValueError, TypeError):
                yield date(int(parts["y"]), int(month), int(parts["d"])).isoformat(), found
        if re.search(pattern, folded):
            return


def _as_written(phrase: str, text: str) -> str:
    at = text.lower().find(phrase)
    return text[at : at + len(phrase)] if at >= 0 else phrase
