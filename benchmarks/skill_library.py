"""An assistant's skills, tasks for them in other words, and turns that need none. Model-written."""

from lucid.model import Skill

# name | description | a task | another task
_SKILLS = """\
git-bisect | Find the commit that introduced a regression by bisecting history | this worked last week, which change broke it? | track down when the bug first appeared in the repo
release-notes | Write a changelog from merged pull requests and tag a version | sum up what shipped since 2.3 | prepare the announcement for the next release
flaky-tests | Diagnose tests that fail intermittently in CI | the pipeline goes red at random | why does test_login only pass sometimes?
sql-tuning | Speed up slow SQL queries with EXPLAIN and indexes | this select takes 40 seconds | the database is sluggish on the orders page
tls-renewal | Renew Let's Encrypt certificates and reload nginx | the browser says my site is not secure | our SSL cert expires on Friday
dns-records | Add or change DNS records at Cloudflare | point the new subdomain at the server | set up MX for the domain
disk-cleanup | Find what fills a disk and free space safely | the server is out of storage | no space left on device
vpn-setup | Configure WireGuard peers for remote access | let my phone reach the home network from outside | add my laptop to the VPN
k8s-rollout | Roll out and roll back Kubernetes deployments | the pods are stuck after the upgrade | ship the new image to the cluster
log-search | Search application logs for errors around an incident | what went wrong on the server at 3am? | grep for exceptions from last night
smart-lights | Control Philips Hue lights and scenes | dim the living room | make the bedroom lamp warmer
thermostat | Set the heating schedule and room temperatures | it's freezing in here, warm the house up | turn the radiators down at night
media-server | Add films and series to Plex and fix their metadata | the movie has the wrong poster | put the new season on the TV library
photo-sort | Organise photos by date and remove duplicates | tidy up my camera roll | I have the same pictures three times
pdf-extract | Extract text and tables from PDFs and scans with OCR | get the figures out of this scanned document | what does this scan say?
slides | Build a PowerPoint presentation from an outline | I need a deck for Monday's pitch | turn these notes into a talk with visuals
spreadsheet | Clean and analyse CSV and Excel data with pivot tables | total this sheet by region | dedupe the rows in customers.xlsx
charts | Plot data as charts with matplotlib | graph revenue by month | visualise these numbers
transcribe | Transcribe audio recordings with Whisper | what is said in this mp3? | type up the interview recording
video-edit | Cut, join and compress video with ffmpeg | trim the first ten seconds off this clip | make this mp4 small enough to send
youtube-summary | Fetch a YouTube transcript and summarise it | give me the gist of this video | tl;dr of youtu.be/abc123
calendar | Schedule meetings and resolve calendar conflicts | find an hour with Dana next week | move my dentist appointment to Thursday
meeting-notes | Turn a meeting into minutes with action items | who agreed to do what on the call? | write up the standup
expense-report | File receipts and prepare an expense claim | I need to get reimbursed for the taxi | log what I spent on the work trip
tax-return | Gather documents and figures for the annual tax return | what do I owe HMRC? | which deductions can I claim?
portfolio | Review stock holdings and rebalance the portfolio | how are my investments doing? | am I too heavy in tech shares?
budget | Categorise bank transactions and track monthly spending | where did my money go in March? | can I afford this given my outgoings?
workout | Plan strength training and log sets and reps | what should I do at the gym? | I benched 80 kilos five times
flashcards | Make Anki flashcards for spaced repetition | help me memorise these Spanish verbs | quiz cards for my anatomy exam
cover-letter | Tailor a CV and cover letter to a job posting | I'm applying for this role at Stripe | polish my resume
social-post | Draft and schedule posts for X and LinkedIn | tweet about the launch | announce this to my followers
newsletter | Compile and send the weekly newsletter to subscribers | get this week's issue out to the mailing list | put together the Sunday digest
seo-audit | Audit a website's search ranking, keywords and links | why don't we show up on Google? | get more organic traffic to the blog
support-reply | Answer customer support tickets and process refunds | a buyer wants their money back | respond to this angry complaint
parcel-tracking | Track shipments and deliveries across carriers | where is my package? | has the DHL order arrived?
price-watch | Monitor product prices and alert on discounts | tell me when these headphones get cheaper | is there a deal on the Steam Deck?
web-scrape | Scrape websites into structured data with Playwright | pull all the listings off this page | crawl the catalogue into JSON
contract-review | Check a contract for risky clauses and obligations | is this NDA safe to sign? | read my lease for anything nasty
plant-care | Watering and feeding schedule for house plants and the garden | my monstera's leaves are going yellow | when do I fertilise the tomatoes?
3d-printing | Slice models and monitor the 3D printer | print this STL in PETG | the first layer won't stick to the bed
"""  # noqa: E501
_ROWS = [line.split(" | ") for line in _SKILLS.splitlines()]
SKILLS = tuple(Skill(name, "", "", description) for name, description, *_ in _ROWS)
TASKS = [(task, name) for name, _, *tasks in _ROWS for task in tasks]

# Small talk, and turns that only steer a conversation.
_CHAT = """hey there | good night, sleep well | lol that's hilarious | how was your weekend?
you're the best | sorry, I was away for a bit | hmm, let me think about it | no, the other one
that's not what I meant | try again | make it shorter | go on | wait, stop | why did you do that?
I'm back | what a lovely day | ugh, Mondays | are you still there? | do you ever get lonely?
happy new year! | I had a great time with my friends | my sister is visiting | I can't sleep
what's your favourite colour? | you got it wrong again | looks good to me | ship it, cheers
can you explain that more simply? | give me another example | I don't agree | fair enough
just got home | I'm so excited | that made me laugh | what's up? | nice to meet you
I love you | this is frustrating | let's take a break | remind me what you said | be honest with me
the second option please | I changed my mind | do the same for the rest | is that all?
what can you do? | are you a robot? | it's raining again | the kids are finally asleep
brb, someone's at the door | that took a while | undo that | say it in bullet points
I'm not sure about this | how old are you? | congratulations | long story, don't ask
my coffee went cold | same as before | exactly right | let's talk about something else
I feel much better now | have a nice evening | please be more careful next time"""
# Requests that none of these skills is for.
_UNRELATED = """why is the sky blue? | who painted the Mona Lisa? | how many legs has a spider?
what is the square root of 1764? | how do I tie a bowline? | when did the Roman empire fall?
spell necessary | how do I get red wine out of a carpet? | what is the offside rule?
name my new hamster | how tall is Mount Kenya? | is a tomato a fruit? | what does ephemeral mean?
write a limerick about a goat | how do bees make honey? | my bike chain keeps slipping
what is the plot of Hamlet? | how do I fold a fitted sheet? | difference between affect and effect
how deep is the Mariana trench? | reverse a linked list in C | what is a monad?
how do I sharpen a chisel? | who was Napoleon's first wife? | why do cats purr?
what rhymes with orange? | how do I apologise to my neighbour? | prove that root two is irrational
what is the boiling point of ethanol? | how do I change a flat tyre? | is free will an illusion?
how do I knit a scarf? | what is the longest river in Asia? | my toddler won't wear shoes
what are the rules of cribbage? | how does a jet engine work? | should I shave my beard?
what year did the Titanic sink? | centre a div with CSS | how do volcanoes form?
unclog a shower drain | what is the Greek word for sea? | flip a coin | count to twenty in binary
how do I whistle with my fingers? | what is a leap second? | how long do tortoises live?
which way do I turn a screw to loosen it?"""
CHAT, UNRELATED = (text.replace("\n", " | ").split(" | ") for text in (_CHAT, _UNRELATED))
