"""A small library of skills, with tasks that should and should not load one. Model-written."""

from lucid.model import Skill

DESCRIPTIONS = {
    "code-review": "Review a pull request for bugs, style and missing tests before it is merged",
    "deploy-site": "Build the static website and publish it to production, with a rollback",
    "db-backup": "Back up and restore the PostgreSQL database, and verify the dumps",
    "invoice": "Create an invoice for a client from logged hours and send it as a PDF",
    "trip-planner": "Plan travel: find flights, book hotels and write a day-by-day itinerary",
    "voice-notes": "Turn text into speech and send it as an audio message",
    "inbox-triage": "Sort unread email, draft replies and flag what is urgent",
    "meal-plan": "Plan a week of dinners with recipes and make the shopping list",
    "paper-search": "Search arXiv for research papers and summarise their findings",
    "docker-debug": "Diagnose containers that crash or restart, using logs and health checks",
}
SKILLS = tuple(
    Skill(name, "", f"skills/{name}/SKILL.md", text) for name, text in DESCRIPTIONS.items()
)

TASKS_IN_ITS_WORDS = {
    "please review this pull request": "code-review",
    "deploy": "deploy-site",
    "restore last night's dump of the database": "db-backup",
    "send Acme their invoice for December": "invoice",
    "I need flights to Lisbon in March": "trip-planner",
    "anything urgent in my email?": "inbox-triage",
    "the container keeps crashing on start": "docker-debug",
    "find recent papers on diffusion models": "paper-search",
}
TASKS_IN_OTHER_WORDS = {
    "what should we cook this evening?": "meal-plan",
    "organise a holiday in Japan": "trip-planner",
    "read this aloud to me": "voice-notes",
    "bill the customer for this month": "invoice",
    "go through my mailbox": "inbox-triage",
    "look over my PR": "code-review",
    "push the new blog live": "deploy-site",
}
SMALL_TALK = (
    "hi",
    "thanks!",
    "ok, sounds good",
    "Good morning, how are you today?",
    "can you help me with something?",
    "tell me a joke",
    "who are you?",
    "that was a long week",
    "never mind, see you tomorrow",
    "yes please go ahead",
    "what do you think?",
    "I'm a bit tired and bored",
    "你好，今天怎么样？",
    "",
    "???",
)
UNRELATED = (
    "what is the capital of Australia?",
    "write a haiku about autumn",
    "solve 3x + 7 = 22",
    "who won the world cup in 2018?",
    "explain how vaccines work",
    "translate this sentence into French",
    "how do I fix a leaking tap?",
    "what's the weather like in Oslo?",
    "recommend a science fiction novel",
    "set a timer for ten minutes",
    "convert 30 miles to kilometres",
    "teach me some guitar chords",
    "make a list of the planets",
    "how do I build a garden shed?",
    "check whether 97 is a prime number",
    "my dog keeps barking at night",
    "create a workout routine for my legs",
    "turn off the kitchen lights",
    "what is the price of bitcoin?",
    "draw a picture of a cat",
)
