"""General knowledge of words, as tables. A line is a group; commas part its phrases."""

# Phrases that mean the same. A merge may rely on them, and `lucid.toml` adds more.
EQUIVALENTS = """
en-GB, en_GB, British English, UK English, British
en-US, en_US, American English, US English, American
en-AU, en_AU, Australian English
zh-CN, zh_CN, zh-Hans, Simplified Chinese
zh-TW, zh_TW, zh-Hant, Traditional Chinese
pt-BR, pt_BR, Brazilian Portuguese
de-DE, de_DE, German
fr-FR, fr_FR, French
es-ES, es_ES, European Spanish
ja-JP, ja_JP, Japanese
ko-KR, ko_KR, Korean
UK, United Kingdom
USA, US, United States
UTC, Coordinated Universal Time
voice, TTS, text to speech
timezone, time zone, tz
email, e-mail
Wi-Fi, wifi, WLAN
repo, repository
database, DB
config, configuration
docs, documentation
folder, directory, dir
env, environment
prod, production
dev, development
app, application
PR, pull request
VM, virtual machine
kg, kilo, kilogram
km, kilometre, kilometer
mm, millimetre, millimeter
OS, operating system
auth, authentication
info, information
spec, specification
Postgres, PostgreSQL
Kubernetes, k8s
JavaScript, JS
TypeScript, TS
Node, Node.js, NodeJS
VS Code, vscode, Visual Studio Code
Neovim, nvim
macOS, OS X
reply, answer, response, respond
concise, brief, terse, succinct, short
detailed, verbose, thorough, in-depth
like, enjoy, love, fond of, keen on
prefer, preference, favour, favor
favourite, favorite
colour, color
send, sent, go out, goes out
stored, kept, saved
photo, photograph
automatic, automatically, auto
manual, manually, by hand
max, maximum, at most, no more than, not more than, up to
min, minimum, at least, no less than, no fewer than
over, above, more than, greater than, >
under, below, less than, fewer than, <
before, prior to, ahead of
must, has to, have to
about, approximately, approx, roughly
hourly, every hour, each hour, once an hour
daily, every day, each day, once a day
nightly, every night, each night
weekly, every week, each week, once a week
fortnightly, every two weeks, every other week
monthly, every month, each month, once a month
quarterly, every quarter, each quarter
yearly, annually, annual, every year, each year, once a year
not, no longer, instead of, rather than, stopped using, leave out, leaves out
"""

# Words close enough to show that two facts are about the same thing, but never to merge them.
KINDRED = """
delete, remove, erase, wipe, purge, destroy, discard
ask, confirm, confirmation, approve, approval, permission, consent, go-ahead, sign-off
check, verify, validate, inspect
customer, client, buyer, shopper
buy, purchase
fee, price, cost, charge, rate, pay, payment, bill
max, cap, limit, ceiling, exceed
deploy, deployment, release, ship, publish
fix, correct, correction, repair, mend
update, upgrade, patch
restart, reboot
start, begin, launch
stop, halt, pause
close, shut
send, deliver, post
store, save, keep, retain, retention
meeting, meet, appointment
error, failure, fail, fault
notify, notification, alert, remind, reminder
change, edit, modify, alter, rewrite
server, host, machine
image, photo, picture
home, house
child, children, kid
car, vehicle
write, written, wrote
build, built
pick, choose, select
show, shown, display
port, listen
allergy, allergic
public, publicly
week, weekly
day, daily
night, nightly, overnight
month, monthly
year, yearly
backup, back up
"""

# Settings of which one holds at a time. In the first table the other is ruled out for certain.
OPPOSITES = """
en-GB, en-US, en-AU
zh-CN, zh-TW
dark, light
tabs, spaces
metric, imperial
Celsius, Fahrenheit
concise, detailed
formal, informal
ascending, descending
true, false
camelCase, snake_case, kebab-case, PascalCase
uppercase, lowercase
"""
RIVALS = """
concise, long
formal, casual
manual, automatic
public, private
before, after
over, under
optional, mandatory
remote, on-site, in person
portrait, landscape
aisle, window
tea, coffee
male, female
single, double
miles, km
vegan, vegetarian, pescatarian
English, Chinese, German, French, Spanish, Japanese, Korean, Russian, Portuguese, Italian, Dutch
中文, 英文, 日文
npm, yarn, pnpm, bun
pip, poetry, uv, conda, pipenv
vim, Neovim, emacs, VS Code, helix, zed, sublime
bash, zsh, fish
Postgres, MySQL, MariaDB, SQLite, MongoDB
nginx, apache, caddy, traefik
pytest, unittest
jest, vitest, mocha
rebase, squash
Telegram, Slack, Discord, WhatsApp, SMS, email
"""

# Words that say where or for whom a fact holds. Facts with different ones can both be true.
SCOPES = """
prod, staging, dev, test, sandbox, local, beta, preview
测试, 生产, 开发
weekday, weekend, holiday
summer, winter, spring, autumn
morning, afternoon, evening, night
breakfast, lunch, dinner
north, south, east, west
left, right
front, back, rear
upstairs, downstairs
indoor, outdoor
frontend, backend
Windows, Linux, macOS, iOS, Android
laptop, desktop, phone, tablet, mobile
work, personal
internal, external
domestic, international
inbound, outbound, incoming, outgoing
input, output
upload, download
import, export
primary, secondary, standby, replica, fallback
first, second, third
junior, senior
beginner, intermediate, advanced
adult, child
small, medium, large
retail, wholesale
wife, husband, partner, son, daughter, mother, father, mum, mom, dad, sister, brother, boss, friend
"""

# Words that link a subject to its value.
LINKS = "is are am be = ist sind es sont é são è это 是 为 為"
# Words that deny what follows them, and words that deny their whole phrase.
DENIALS = """not no never without cannot nor neither none nothing nobody dont avoid avoids avoiding
dislike dislikes hate hates refuse refuses reject rejects decline declines exclude excludes
excluding != ≠ nicht kein keine keinen keiner keinem nie niemals ohne statt nunca jamás sin pas
jamais sans não nao sem nem non senza niet geen nooit zonder inte aldrig ikke не нет никогда без
нельзя ни вместо 不是 不要 不用 不再 不能 不得 不 没有 没 沒 无 無 别 勿 未 禁止 严禁 避免 讨厌 안
못 ไม่ ห้าม नहीं لا tidak jangan bukan không değil asla"""
# Those that set one thing against another: "A, not B".
PLAIN_NOT = "not nicht pas non não niet не 不是 不用"
SWITCHED_OFF = """off disabled disable disables deactivated forbidden banned prohibited disallowed
blocked deprecated unsupported excluded deaktiviert verboten desactivado desactivada desactivados
desactivadas prohibido désactivé désactivée désactivés désactivées interdit desativado desativada
proibido отключен отключена отключено отключены выключен выключено запрещено 关闭 禁用 停用 ない
ません 無効 않 금지 없 말 아니"""

# Words that any instruction or preference may hold or leave out and still say the same.
FILLERS = """prefer like want use should must always need require expect note rule convention
important remember make sure ensure every each all any also really strongly currently now set keep
get please wish enable allow happen occur 喜欢 偏好 希望 要求 使用 必须 需要 应该 始终 一律 总是 要
用 immer möchte bevorzugt siempre prefiere usa toujours préfère utilise sempre prefere всегда
предпочитает любит"""
# Small words that do change what is said, though they show nothing about the subject.
MARKERS = """only before after over under until since during except unless if when while was were
had will would may might can could sometimes usually often rarely more less most or between first
last again once twice too both other same some about per out up down he she his her"""
CONDITIONS = "only except unless if when while until during but was were had sometimes formerly"
# So frequent in notes of any kind that sharing one is little evidence.
COMMON = """add address ask available back bad base best better big call case change check come
create current data day default different done end even everything anything something example file
find fine follow full give go goes going good great handle help high hold include instead item know
large later leave let level line list live long look lot low main make many mean move name new next
normal number old one open order own part people place plain point project put read ready real reply
right run say see send setting short show side simple sit small start stay step still style system
take task tell thing think time today tool try turn type version wait way week well whole work write
year agent assistant"""

# After one of these, facts list things: a second one adds to the first.
LISTING = """like has own know speak support accept follow hold play read watch visit attend collect
allergic allergy interest hobby include cover contain track learn study avoid dislike hate open
installed tried met member friend child sister brother colleague take teach subscribe also 喜欢
любит gern gusta aime gosta"""
# A subject that has one value at a time.
SINGULAR = """default favourite primary main current name timezone editor shell port version address
birthday age limit max min budget deadline manager language locale currency theme voice model
provider branch location city employer threshold timeout rate price goal target ip path"""
# A verb that gives its subject's setting, as "is" does.
SETTING = """run listen start begin end close open cost expire last live set cap limit default
locate base host store send keep schedule fire go goes use serve weigh born named called"""
# Those that leave room for a second: what uses one port may use another.
SHARING = "use serve has have"
