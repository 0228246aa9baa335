import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.text.clauses import without
from lucid.text.judge import judge
from lucid.text.related import related


def pairs(table):
    return [tuple(line.split(" || ")) for line in table.strip().split("\n")]


SURELY_THE_SAME = pairs("""
The blog deploys from main. || Blog deploys from main
Logs are kept for three days. || Logs are kept for 72 hours.
Quiet hours start at 10 p.m. || Quiet hours start at 22:00
Uploads are capped at 2GB per file || uploads: capped at 2 GB per file
Run `make lint` before every commit. || Before every commit: run make lint
Dinner takes half an hour || Dinner takes 30 minutes
Use all 13 tags. || Use all thirteen tags.
Voice notes: British English, +30% speed || TTS voice is en-GB, speed +30%, sent as MP3
The NAS has two disks. || The NAS has two disks. It sleeps at night.
User prefers dark mode || Prefers dark mode.
日志保留30天,超期自动清理。 || 日志保留三十天，超期自动清理
""")
THE_SAME = pairs("""
Prefers British TTS || Use en-GB voice
User prefers concise answers || Likes short replies
Give weights in kg || Give weights in kilos
User's timezone is Europe/Berlin || Time zone: Europe/Berlin
Uses Postgres || Uses PostgreSQL
The shop runs on Shopify || The shop runs on Shopify with the Dawn theme
Never push to main || Do not push to main
Never push to the main branch || NEVER PUSH TO THE MAIN BRANCH
Never push to main || DO NOT push to main
Follow AP style. || Rules: follow AP style, and cite every figure.
""")
SURELY_AT_ODDS = pairs("""
The API listens on port 8080 || The API listens on port 9090
The market scan runs at 08:30 on weekdays. || The market scan runs at 09:15 on weekdays.
Stop loss is 2% || Stop loss is 3%
User prefers dark mode || User prefers light mode
User prefers email for notifications || User prefers Slack for notifications
Always squash commits || Never squash commits
Telemetry is enabled || Telemetry is disabled
Timezone is Europe/Berlin || Timezone is America/Denver
Default editor: vim || Default editor: helix
The NAS is at 192.0.2.20 || The NAS is at 192.0.2.25
Package manager is pnpm, not yarn || Package manager is yarn
""")
AT_ODDS = pairs("""
User lives in Berlin || User lives in Lisbon
Works at Initech || Works at Globex
Prefers tea over coffee || Prefers coffee over tea
Prefers tabs for indentation || Prefers spaces for indentation
Prefers concise answers || Wants detailed answers with examples
API rate limit is 100 requests per minute || The API allows 60 requests a minute
User stopped drinking coffee || User drinks coffee daily
Likes cilantro || Dislikes cilantro
Deploys go out on Tuesdays || Deploys go out on Thursdays
The project uses Python 3.11 || The project uses Python 3.12
Uses npm for packages || Uses pnpm for packages
Moved the blog from WordPress to Hugo. || The blog runs on WordPress; images are lazy-loaded.
No longer uses Notion for notes || Uses Notion for notes
Reverse proxy is Caddy (not nginx); certs renew themselves. || New services are put behind nginx.
Notes live in ~/notes || Notes live in ~/Documents/vault
The capital of Freedonia is Aster. || The capital of Freedonia is Borun.
Reply in English || Reply in German
User now prefers Rust over Go || User prefers Go
Switched from npm to pnpm || Use npm to install packages
Standup is at 9:30 || Standup moved to 10:00
User has two kids || User has three kids
User is vegetarian || User is vegan
数据库端口是 5432 || 数据库端口是 5433
Der Stundensatz ist 72 € || Der Stundensatz ist 84 €
""")
BOTH_TRUE = pairs("""
Staging runs on port 8080 || Production runs on port 9090
Staging database is Postgres || Production database is Postgres
Weekday alarm is at 06:30 || Weekend alarm is at 09:00
Paper account: maximum of 10 open positions. || Live account: maximum of 4 open positions.
Likes jazz || Likes hiking
Likes Thai food || Likes Italian food
Speaks German || Speaks French
Is allergic to peanuts || Is allergic to shellfish
User is allergic to peanuts || User's son is allergic to peanuts
Alice reports to Bob || Bob reports to Carol
Ann checks what Sam writes, then signs it || Sam checks what Ann writes, then signs it
Room 12 has a projector || Room 14 has a projector
Port 80 is open || Port 443 is open
Supports Python 3.11 || Supports Python 3.12
Louis XII was a king of France || Louis XIII was a king of France
Server web-01 runs Debian || Server web-02 runs Debian
Writes C++ at work || Writes C# at work
Backups cover /home and /etc || Backups do not cover /var/cache
Uses dark mode in the editor || Uses light mode in the terminal
Project Alder: the tests use port 8000 || Project Birch: the tests use port 8001
Minimum order is $20 || Maximum order is $500
Has a cat called Miso || Has a dog called Miso
Sam's birthday is 3 May || Kim's birthday is 9 June
The key for locker 12 is blue || The key for locker 14 is blue
The meeting on Monday is remote || The meeting on Tuesday is remote
Alert when CPU is over 80% || Alert when CPU is under 5%
喜欢喝绿茶 || 喜欢喝咖啡
""")
NEVER_MERGED = pairs("""
Copy files from staging to production || Copy files from production to staging
Alice manages Bob || Bob manages Alice
Back up before deploying || Back up after deploying
Web uses 8080, admin uses 9090 || Web uses 9090, admin uses 8080
Speed is +30% || Speed is -30%
Data is in /srv/Data || Data is in /srv/data
Run it with -v || Run it with -V
The job runs at `0 3 * * *` || The job runs at `3 0 * * *`
Deploys need approval || Production deploys need approval
Deploy on Fridays || Deploy on Fridays only if the user agrees
Likes black coffee || Likes black coffee cake
Was a teacher in Leeds || Is a teacher in Leeds
Plan is 100 Mb || Plan is 100 MB
Plan is 100Mb || Plan is 100MB
The limit is 5 MB || The limit is 5 GB
Alert when disk is over 80% || Alert when disk is under 80%
Use tabs, not spaces || Use spaces, not tabs
The contact is Robert || The contact is Roberts
Send invoices to the accountant || Send invoices from the accountant
Never delete logs || Never not delete logs
Turn the heating on at night || Turn the heating off at night
The droplet is on DO || The droplet is on
Status: ✅ || Status: ❌
Dose is 1.5 mg || Dose is 15 mg
I own the repo || You own the repo
Must use the VPN || May use the VPN
Likes Python || Needs Python
Likes wine || Likes winning
Owns a plane || Owns a plan
The Vienna school is in Vienna || The Vienna school is in Graz
Quake was made in Texas || Quake 2 was made in Texas
Sends the report to Will || Sends the report to Can
""")


@pytest.mark.parametrize(("a", "b"), SURELY_THE_SAME)
def test_another_spelling_of_a_fact_is_a_sure_duplicate(a, b):
    assert judge(a, b)[:2] == judge(b, a)[:2] == ("duplicate", True)


@pytest.mark.parametrize(("a", "b"), THE_SAME)
def test_equivalent_words_make_a_duplicate(a, b):
    assert judge(a, b).relation == judge(b, a).relation == "duplicate"


@pytest.mark.parametrize(("a", "b"), SURELY_AT_ODDS)
def test_one_setting_with_two_values_is_a_sure_contradiction(a, b):
    assert judge(a, b)[:2] == judge(b, a)[:2] == ("contradiction", True)


@pytest.mark.parametrize(("a", "b"), AT_ODDS)
def test_facts_at_odds_are_a_contradiction(a, b):
    assert judge(a, b).relation == judge(b, a).relation == "contradiction"


@pytest.mark.parametrize(("a", "b"), BOTH_TRUE)
def test_look_alikes_are_left_alone(a, b):
    assert judge(a, b).relation is judge(b, a).relation is None


@pytest.mark.parametrize(("a", "b"), NEVER_MERGED)
def test_facts_that_differ_in_meaning_are_no_duplicates(a, b):
    assert "duplicate" not in (judge(a, b).relation, judge(b, a).relation)


@pytest.mark.parametrize(
    ("a", "b"),
    pairs("""
Lives in Berlin || Lives in Germany
Sends the report at 09:00 || Sends the report at 17:00
Service uses port 80 || Service uses port 443
Prefers TypeScript for the frontend || Prefers React for the frontend
Prefers email for invoices || Prefers Slack for alerts
There is a standup at 09:00 || There is a standup at 16:00
Takes a pill at 08:00 || Takes a pill at 20:00
Gym is on Monday || Gym is on Thursday
Invoice 1041 is paid || Invoice 1042 is paid
The train runs at 08:10 || The train also runs at 09:10
Backups run at 02:00 || Backups run at 03:00 on Sundays
The price was $40 || The price is $45
Phone number is 555 0100 || Work phone number is 555 0199
Email is a@example.com || Email is b@example.org
"""),
)
def test_what_could_both_be_true_is_never_sure(a, b):
    assert not judge(a, b).sure
    assert not judge(b, a).sure


def test_the_users_equivalents_extend_the_table():
    a, b = "Backups go to the attic box", "Backups go to the NAS"
    assert judge(a, b).relation != "duplicate"
    assert judge(a, b, [["NAS", "attic box"]]).relation == "duplicate"


def test_a_contradiction_names_only_the_clause_that_is_at_odds():
    a = "NAS: two disks in a mirror. The web console is on port 5000. It sleeps at night."
    verdict = judge(a, "The NAS web console is on port 5001.")
    assert verdict.relation == "contradiction"
    assert without(a, verdict.spans[0]) == "NAS: two disks in a mirror. It sleeps at night."


def test_a_ban_with_a_way_out_does_not_contradict_the_way_out():
    ban = "Do not install packages without asking"
    assert judge(ban, "Ask before installing packages").relation == "overlap"


def test_a_shared_clause_is_an_overlap():
    a = "Backups: restic runs nightly at 02:00; snapshots are kept for 90 days."
    b = "The NAS has two disks; restic runs nightly at 02:00."
    verdict = judge(a, b)
    assert verdict.relation == "overlap"
    assert without(b, verdict.spans[1]) == "The NAS has two disks."


def test_related_finds_a_repeat_and_a_contradiction_among_many():
    others = [f"Shelf {n} holds crate {n * 7}." for n in range(300)]
    others += ["The API listens on port 8080", "API listens on port 9090."]
    found = related("The API listens on port 9090", others)
    assert [(at, verdict.relation) for at, verdict in found] == [
        (301, "duplicate"),
        (300, "contradiction"),
    ]


PIECES = "not never off , ; . : ( ) ` 5 pm 10:30 % $ a is from to moved twenty five 三 天 不 İ - /"
TEXTS = st.lists(st.sampled_from([*PIECES.split(), "port", "Berlin", "dark", "light", "\n"])).map(
    " ".join
)


@given(st.one_of(TEXTS, st.text()), st.one_of(TEXTS, st.text()))
def test_any_two_texts_get_a_verdict_and_each_repeats_itself(a, b):
    verdict = judge(a, b)
    assert (verdict.relation == "duplicate") == (judge(b, a).relation == "duplicate")
    assert judge(a, a)[:2] == ("duplicate", True)
