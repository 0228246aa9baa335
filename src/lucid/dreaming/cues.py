"""The words by which a note of the moment, or a lasting one, gives itself away."""

from typing import NamedTuple


class Cue(NamedTuple):
    weight: float
    says: str  # completes "It reads as ..."
    words: str  # a pattern, matched as whole words
    unspaced: str = ""  # a pattern for scripts without spaces, matched anywhere


_DONE = (
    "fixed|finished|completed|merged|deployed|submitted|uploaded|sent|ordered|booked|pushed|shipped"
    "|installed|resolved|restarted|rebooted|cleared|drafted|posted|published|filed|emailed|called"
    "|asked|paid|ran|tried|started|stopped|paused|failed|died|crashed|went|got|left|created|added"
    "|updated|reviewed|tested|applied|wrote|did|made|took|met|spent|flashed|returned|received"
)
_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
CUES = (
    Cue(
        2,
        "a note on a running process",
        r"(?:pid|process id|job id)[ :=#]*\d+|proc_[0-9a-f]{6,}"
        r"|(?:still|currently|now|left) running|running in (?:the background|tmux|screen)",
        r"进程号|プロセスid",
    ),
    Cue(
        1.5,
        "the progress of a task",
        r"\d[\d,.k]* (?:of|out of|von|de|из|sur|di) (?:the |about )?\d[\d,.k]*"
        r"|(?:step|epoch|batch|page|phase|round) \d+ ?/ ?\d+"
        r"|\d+ ?/ ?\d+ (?:\w+ )?(?:done|complete\w*|pass\w*)|(?:is|now|are) at \d+ ?%"
        r"|\d+ ?% (?:done|complete\w*|through)|half(?:way)? (?:done|finished|through)"
        r"|(?:steps?|items?|files?|pages?) [\d–-]+ (?:\w+ ){0,5}(?:done|left|next)|\d+ \w+ left"
        r"|mid-\w+ing|mid-task|current (?:task|status|focus|step)|halfway|in progress|under ?way"
        r"|wip|so far|(?:\w+s|\d+\w*) (?:to go|remaining|remain)"
        r"|(?:stopped|stuck|paused|left off|got as far) (?:at|on|as)"
        r"|(?:continue|resume|pick up) (?:from|at|with)|in the middle of"
        r"|(?:currently|now) (?:working on|debugging|investigating|fixing|migrating|testing)"
        r"|bisher|in arbeit|hasta ahora|en curso|en cours|em andamento|in corso|остановил\w+"
        r"|в процессе",
        r"正在|进行中|進行中|作業中|途中|做到|进度|已完成|完成了|진행 ?중|작업 ?중"
        r"|까지 (?:완료|끝)",
    ),
    Cue(
        1.5,
        "something that is being waited for",
        r"awaiting|(?:still|am|is|are|now|currently) waiting|waiting (?:on|for|to)"
        r"|not (?:\w+ ){0,3}yet|(?:\w+n't|no) (?:\w+ ){0,4}yet|yet to|not started"
        r"|still (?:needs?|to|has to|have to|open|missing|owes?)"
        r"|(?:is|are|restart|reboot) still pending|still (?:shows?|says|down|broken|failing|stuck"
        r"|in the|out)|(?<!to )(?:in|under) review|(?:should|will) be (?:ready|back|done|here)"
        r"|(?:said|says) (?:he|she|they|it)(?:'d|'ll| would| will)"
        r"|(?:has|have)n't (?:decided|replied|answered|heard|confirmed)"
        r"|(?:needs?|awaits) a (?:restart|reboot)|pending (?:restart|reboot|review|approval|reply"
        r"|confirmation)|blocked (?:on|by)|(?:is|are) queued|check back|eta"
        r"|(?:delivery|reply|results?|arrival) (?:is )?expected|overdue|holding off"
        r"|noch (?:nicht|kein\w*|offen|aus)|(?:wartet|warten|fehlt|fehlen|steht) noch|todavía"
        r"|aún no|pendiente|esperando|faltan?|faltam|pas encore|en attente|ainda não|aguardando"
        r"|non ancora|in attesa|nog niet|(?:пока|ещё|еще) нет?|жд[её]м|ожида\w+",
        r"还在|等待|等(?:反馈|回复|结果|通知|审核)|跑完|还剩|还没|还未|尚未|还差"
        r"|待(?:确认|审核|处理|回复|重启|验证|办)|待ち(?!合)|まだ|未完了|대기 ?중|기다리|아직",
    ),
    Cue(
        1.5,
        "tied to the day on which it was written",
        r"today|tonight|yesterday|tomorrow|this (?:morning|afternoon|evening|week(?:end)?|session"
        r"|sprint)"
        rf"|last (?:night|session)|next week|(?:this|next|last) {_DAY}|right now|just now"
        r"|at the moment|as i write"
        r"|end of (?:the )?day|eod|until (?:midnight|noon)|in a (?:couple of|few) (?:hours|days)"
        r"|earlier today|(?:\d+|an?|few) (?:minutes?|hours?) ago|heute|gestern|übermorgen"
        r"|(?<!am )(?<!jeden )morgen|diese woche|hoy|ayer|anoche|(?<!la )mañana"
        r"|esta (?:semana|tarde|noche|noite)|aujourd'hui|demain|ce (?:matin|soir)|cette semaine"
        r"|hoje|ontem|amanhã|oggi|ieri|domani|vandaag|сегодня|вчера|завтра|на этой неделе",
        r"今天|今晚|今早|昨天|昨晚|明天|后天|本周|这周|下周|刚刚|刚才|刚[把给发]|今日|昨日|明日"
        r"|今朝|今夜|今週|来週|오늘|어제|내일|이번 주|다음 주",
    ),
    Cue(
        1.5,
        "the outcome of a task",
        r"(?:pr|mr|pull request|issue|ticket) ?[#!]?\d+ (?:\S+ ){0,5}?(?:merged|closed|open(?:ed)?"
        r"|submitted|approved)|(?:merged|opened|closed|submitted) (?:pr|mr|pull request"
        r"|issue) ?[#!]?\d+|(?:incident|outage) (?:on |of )?\d"
        r"|(?:is|are|went) (?:down|offline) since|caíd[oa] desde"
        r"|(?:ci|build|tests?) (?:is |are |now )?(?:green|passed|passing|clean)|successfully",
        r"已(?:提交|合并|修复|部署|发送|上传|下单|推送|重启)|済み|完了しました|완료했|제출했",
    ),
    Cue(
        1,
        "a thing to do",
        r"to-?do|next steps?|next up|follow[ -]up|need to (?:check|ask|call|finish)"
        r"|remind (?:user|me|them)|will (?:look|check|try|retry|finish|do|send|resume)|try again"
        r"|retry|chase (?:up|it|them|him|her)|when (?:done|it finishes)",
        r"下一步|记得|待办|予定|예정",
    ),
    Cue(
        1,
        "temporary",
        r"for now|temporar(?:y|ily)|for the time being|meanwhile|in the meantime|one-off"
        r"|until (?:then|it|the \d+)"
        rf"|(?:by|until|till|before|due) {_DAY}|vorerst|vorübergehend|por ahora|pour l'instant"
        r"|временно",
        r"暂时|临时|一時的|임시",
    ),
    Cue(
        0.5,
        "a present state",
        r"currently|still|already|yet|current(?= \w+:| \w+ is)|status|pending|as of|latest",
        "目前|当前|現在|현재",
    ),
    Cue(
        1,
        "a price of the moment",
        r"(?:trading|closed|trades|quoted) at \W?\d+|(?:price|balance|equity|p&l|pnl)(?: now| is"
        r"| was| at|:)+ \W?\d+|(?:up|down) \d[\d.]* ?%",
        r"现价|收盘价|余额",
    ),
)
PAST = (
    rf"^(?!moved|switched|migrated|renamed|replaced)\w{{3,}}ed (?:the|a|an) |(?:^|[.:;] )(?:just |have |user |i |we )?(?:{_DONE})\b"
    rf"|\b(?:was|were|is|are) (?:{_DONE}|done)\b"
)
ONGOING = (
    r"\b(?:is|are|am|i'm|we're) (?:being \w+ed|\w{3,}ing)\b|^\w{3,}ing (?:the|a|an) "
    r"|\b(?:has|have) \w+ed\b"
)
# Signs of a rule, a habit or a lesson, which lasts whatever other words it holds.
LASTING = (
    r"\b(?:always|never|every|each|whenever|any|must|should|prefers?|likes?|wants?|usually|daily"
    r"|weekly|nightly|monthly|by default|rule|policy|lesson|gotcha|workaround|root cause|tip|means"
    r"|otherwise|immer|nie|jede[nrs]?|siempre|nunca|cada|toujours|jamais|chaque|sempre|всегда"
    r"|никогда|кажд\w+)\b|^(?:if|when|do not|don't|use)\b|: (?:if|when)\b|每|总是|必须|一律|禁止"
    r"|不要|偏好|喜欢|教训|踩坑|毎|必ず|항상|매[일주]"
)
EVENT = (
    r"\b(?:due|deadline|scheduled|booked|appointment|meeting|call|flight|trip|visit|exam|interview"
    r"|promo|sale|runs|until|till|expected|arriv\w+|delivery|webinar|party|away|out of office"
    r"|expires?|ends?|termin|bis|hasta|cita|jusqu\w*|até|назначен\w*)\b|截止|之前|会议|まで|締切"
    r"|까지|마감"
)
SINCE = (
    r"(?:since|born|birthday|anniversary|married|joined|registered|signed|published|founded"
    r"|started|diagnosed|as of|from|confirmed|verified|noted|found|learn\w+|decided|updated|seit"
    r"|desde|depuis)\b[^.;]{0,25}$|\([^)]*$"
)

# With the model, a text is also placed between these two sets of examples.
PASSING_EXAMPLES = (
    "Still waiting for a reply; I chased them this morning.",
    "The job is running now and is about half done.",
    "Finished the first part today, and the rest is left for tomorrow.",
    "It was ordered yesterday and should arrive in a few days.",
    "It broke earlier, and someone is coming to look at it.",
    "Sent the draft, no answer so far.",
    "She is away this week and will be back on Monday.",
    "The price is up right now; not decided yet.",
    "Just fixed it and restarted; watching whether it holds.",
    "Currently stuck on an error, will try again later.",
)
LASTING_EXAMPLES = (
    "Always check with the user before doing this.",
    "Prefers it this way, and dislikes the alternative.",
    "The files are kept in this folder, and named by date.",
    "It runs every week at a fixed time.",
    "If it fails, retry once, because the cause is a known limit.",
    "Works as a specialist and lives with their family.",
    "Requests must be answered within a set number of days.",
    "The system uses this tool with these settings.",
    "Never do this without approval.",
    "The standard price and terms for each customer.",
)
