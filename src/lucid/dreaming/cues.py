"""The words by which a note of the moment, or a lasting one, gives itself away."""

from typing import NamedTuple


class Cue(NamedTuple):
    weight: float
    says: str  # completes "Reads as ..."
    words: str  # a pattern, matched as whole words
    unspaced: str = ""  # a pattern for scripts without spaces, matched anywhere


# What a task ends in. Verbs that leave a lasting state, such as "installed", are not here.
_DONE = (
    "fixed|finished|completed|merged|deployed|submitted|uploaded|sent|ordered|(?:re)?booked|pushed"
    "|shipped|resolved|restarted|rebooted|cleared|drafted|posted|filed|emailed|phoned|ran|reviewed"
    "|tested|wrote|delivered|delayed|postponed|rescheduled|crashed|died|closed|processed|checked"
)
_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SPAN = r"(?:an?|\d+|two|three|(?:a )?few|a couple of) (?:more )?(?:minutes?|hours?|days?)"
CUES = (
    Cue(
        2,
        "a note on a running process",
        r"(?:pid|process id|job id)(?: is)?[ :=#]*\d+|proc_[0-9a-f]{6,}"
        r"|(?:still|currently|now|left) running|running in (?:the background|tmux|screen)"
        r"|^\w+ing .{1,60} in the background",
        r"进程号|プロセスid",
    ),
    Cue(
        1.5,
        "the progress of a task",
        r"\d[\d,.k]* (?:of|out of|von|de|из|sur|di) (?:the "
        r"|about )?\d[\d,.k]*(?! \w+ (?:are|must) )"
        r"|(?:step|epoch|batch|page|phase|round) \d+ ?/ ?\d+"
        r"|\d+ ?/ ?\d+ (?:\w+ )?(?:done|complete\w*|pass\w*)|(?:is|now|are) at \d+ ?%"
        r"|(?:is|now|are) at \d\d+/\d{3,}"
        r"|\d+ ?% (?:done|complete\w*|through|full)|half (?:done|finished)"
        r"|(?:step|phase|item|file|page|part)s? [\d–-]+ (?:\w+ ){0,5}(?:done|complete\w*|left"
        r"|next)|(?:\d+ \w+|hours|minutes) left|mid-\w+ing|mid-task"
        r"|current (?:task|status|focus|step)|halfway|in progress|under ?way|wip|so far"
        r"|(?:\w+s|\d+\w*) (?:to go|remaining|remain)"
        r"|(?:stopped|stuck|paused|left off|got as far) (?:at|on|as)"
        r"|(?:continue|resume|pick up) (?:from|at|with)|in the middle of"
        r"|(?:currently|now) (?:working on|debugging|fixing|migrating|testing)|investigating"
        r"|last (?:run|check|sync|scan)(?=:| was| at| on)|bisher|in arbeit|hasta ahora|en curso"
        r"|en cours|em andamento|in corso|остановил\w+|в процессе",
        r"正在(?!学)|进行中|当前(?:任务|进度)|進行中|作業中|途中"
        r"|做到|到第|进度(?:[:：]| ?\d)|已完成|已处理|完成了"
        r"|진행 ?중|작업 ?중|까지 (?:완료|끝)",
    ),
    Cue(
        1.5,
        "something that is being waited for",
        r"(?<![a-rt-z]s )awaiting|(?:still|am|is|are|now|currently) waiting|waiting (?:on|for|to)"
        r"|not (?:\w+ ){0,3}yet|(?:\w+n't|no) (?:\w+ ){0,4}yet|yet to|not started"
        r"|(?:is|are) awaited"
        r"|still (?:needs?|to|has to|have to|open|missing|owes?|shows?|says|down|broken|failing"
        r"|stuck|in the|out)|(?:is|are|restart|reboot) (?:still )?pending"
        r"|(?<!to )(?:in|under) review|(?:should|will) be (?:ready|back|done|here)"
        r"|(?:said|says) (?:he|she|they|it)(?:'d|'ll| would| will)"
        r"|(?:has|have)n't (?:decided|replied|answered|heard|confirmed)"
        r"|(?:needs?|awaits) a (?:restart|reboot)|pending (?:restart|reboot|review|approval|reply"
        r"|confirmation)|blocked on|(?:is|are) queued|check back|eta"
        r"|(?:delivery|reply|results?|arrival) (?:is )?expected|(?:is|days) overdue|holding off"
        r"|noch (?:nicht|kein\w*|offen|aus)|(?:wartet|warten|fehlt|fehlen|steht) noch|bis dahin"
        r"|todavía|aún no|sigue (?:en|sin)|pendiente|esperando|(?<!hace )falta[nm]?"
        r"|pas encore|en attente"
        r"|réponse attendue|ainda não|aguardando|non ancora|in attesa|nog niet|wacht (?:nog )?op"
        r"|(?:пока|ещё|еще) нет?|жд[её]м|ожида\w+",
        r"还在|等待|等(?:反馈|回复|结果|通知|审核)|跑完|,等[^,。]{2,10}。?$"
        r"|还剩|还(?:有.{1,10})?没|还未|尚未|还差"
        r"|待(?:确认|审核|处理|回复|重启|验证|办)|待ち(?!合)|まだ|未完了|대기 ?중|기다리|아직",
    ),
    Cue(
        1.5,
        "tied to the day on which it was written",
        r"(?:today|tonight|yesterday|tomorrow)(?!'s)"
        r"|this (?:morning|afternoon|evening|week(?:end)?|session|sprint)|last (?:night|session)"
        rf"|next week|(?:this|next|last|back|back on) {_DAY}|right now|just now|at the moment"
        rf"|at present|as i write|end of (?:the )?day|eod|until (?:midnight|noon)|{_SPAN} ago"
        r"|(?:in|for) a (?:couple of|few) (?:hours|days)"
        r"|heute|gestern|übermorgen|(?<!am )(?<!jeden )morgen|diese woche|hoy|ayer|anoche"
        r"|(?<!la )mañana|esta (?:semana|tarde|noche|noite)|aujourd'hui|demain|ce (?:matin|soir)"
        r"|cette semaine|hoje|ontem|amanhã|oggi|ieri|domani|vandaag|gisteren|idag|dzisiaj|jutro"
        r"|bugün|yarın|hari ini|besok|hôm nay|сегодня|вчера|завтра|сейчас|на этой неделе|आज|اليوم",
        r"今天|今晚|今早|昨天|昨晚|明天|后天|本周|这周|下周|刚刚|刚才|刚[把给发]|今日|昨日|明日"
        r"|今朝|今夜|今週|来週|오늘|어제|내일|이번 주|다음 주|วันนี้",
    ),
    Cue(
        1.5,
        "the outcome of a task",
        rf"(?:pr|mr|pull request|issue|ticket) ?[#!]?\d+ (?:\S+ ){{0,5}}?(?:merged|closed"
        r"|open(?:ed)?|submitted|approved)|(?:merged|opened|closed|submitted) (?:pr|mr"
        rf"|pull request|issue) ?[#!]?\d+|^\S+ (?:{_DONE})(?=\.|$)"
        r"|^(?:completed|done|session (?:on )?\d[\d-]+)(?=:)|(?:incident|outage) (?:on |of )?\d"
        r"|(?:is|are|went) (?:down|offline) since|caíd[oa] desde"
        r"|(?:ci|build|tests?) (?:is |are |now )?(?:green|passed|passing|failing|clean)"
        r"|successfully|user asked (?:me )?(?:to|for|about)",
        r"已(?:提交|合并|修复|部署|发送|上传|下单|推送|重启)|済み|完了しました|완료했|제출했",
    ),
    Cue(
        1.5,
        "a thing to do",
        r"^(?:to-?do|next(?: steps?| up)?|follow[ -]up|reminder)(?=:)",
        "^(?:待办|下一步)",
    ),
    Cue(
        1,
        "a thing to do",
        r"next steps?|next up|need to (?:check|ask|call|finish)|remind (?:user|me|them)"
        r"|(?:will|'ll) (?:look|check|try|retry|finish|do|send|resume)|try again"
        r"|chase (?:up|it|them|him|her)|when (?:done|it finishes)",
        r"下一步|记得|予定|예정",
    ),
    Cue(
        1,
        "temporary",
        r"for now|temporarily|^temporary|for the time being|meanwhile|meantime|one-off"
        r"|until (?:then|it|the \w+ \w+s)|out of (?:action|order|stock)"
        rf"|(?:by|until|till|before|due|for) {_DAY}|vorerst|vorübergehend|por ahora|pour l'instant"
        r"|временно",
        r"暂时|临时|一時的|임시",
    ),
    Cue(
        1.5,
        "a figure of the moment",
        r"(?:trading|closed|trades|quoted) at \W?\d+|(?:balance|equity|p&l|pnl"
        r"|(?:btc|eth|sol|stock|share|spot|last|current) price)(?: now| is| was| at|:)+ \W?\d+"
        r"|(?:up|down) \d[\d.]* ?%|\w+(?:ed|hit) (?:at )?\d\d?:\d\d(?=\))",
        r"现价|收盘[价:]|余额",
    ),
    Cue(
        1,
        "something that was done",
        rf"(?:^|(?<=[.;] ))(?:just |have |i |we )?(?:{_DONE})(?!:)",
    ),
    Cue(
        0.5,
        "something that was done",
        rf"^(?!moved|switched|migrated|renamed|replaced)\w{{3,}}ed (?:the|an?)"
        rf"|(?:was|were|is|are|has|have) (?:{_DONE}|done)|(?<=[\w,] )(?:{_DONE}|missed|failed|went"
        r"|looked|hit)(?= (?:at|on|by|for|to|the|an?) |[.,;]|$)",
    ),
    Cue(
        0.5,
        "a present state",
        r"(?:is|are|am|i'm|\w+'re) (?:being \w+ed|\w{3,}ing)|^\w{3,}ing (?:the|an?|on)"
        r"|(?<=[,;] )\w{3,}ing",
    ),
    Cue(
        0.5,
        "a present state",
        r"(?:to|yester)day's|currently|presently|still|already|yet|pending|as of|latest",
        "目前|当前|已经|预计|現在|현재",
    ),
)
# Signs of a rule, a habit or a lesson, which lasts whatever other words it holds.
LASTING = (
    r"\b(?:always|never|every|each|whenever|any|must|should(?! be (?:ready|back|done))|prefers?"
    r"|likes?|wants?|usually|daily|weekly|nightly|monthly|by default|rule|policy|lesson|gotcha"
    r"|root cause|tip|means|otherwise|within \w+ \w+|includes?|covers?|returns|lists|immer|nie"
    r"|jede[nrs]?|siempre|nunca|cada|toujours|jamais|chaque|sempre|всегда|никогда|кажд\w+)\b"
    r"|(?:^|[.:] )(?:do not|don't|use)\b|(?:^|: )(?:if|when)\b|每|总是|必须|一律|禁止|不要|偏好"
    r"|喜欢|包括|教训|踩坑|毎|必ず|항상|매[일주]"
)
# Beside a date, these make it the day of an event.
EVENT = (
    r"\b(?:due|deadline|scheduled|booked|appointment|meeting|call|flight|trip|visit|exam|interview"
    r"|promo|sale|runs|until|till|expected|arriv\w+|delivery|webinar|party|away|out of office"
    r"|expires?|ends?|termin|bis|hasta|cita|jusqu\w*|até|назначен\w*)\b|截止|之前|会议|まで|締切"
    r"|까지|마감"
)
# Before a date, these make it the day from which something has held.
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
    "Pushed the change and closed the ticket.",
    "Done: cleaned up the old records, 52 removed.",
    "Created the new script and tested it; it works now.",
    "Got through 30 of the 80 so far; carry on from there next.",
    "Updated the config, awaiting a restart.",
    "The reading was too high an hour ago, and we are using the spare meanwhile.",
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
    "Late or unpaid ones are cancelled automatically.",
    "We moved to the new provider years ago, and it is what we use.",
    "The command hangs or times out unless this flag is set.",
    "The user corrected me: verify the result before reporting it.",
    "The device is at this address, on this port.",
    "A scheduled job sends a summary each morning.",
)
