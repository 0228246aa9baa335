"""Turns an agent's request about a skill into a change."""

import re

from lucid.agent.policy import AgentRequest, Decision, Receipt, Refusal, settle
from lucid.model import Blob, Change, Skill
from lucid.prompt.access import takes_category
from lucid.services.skills import plan_creation, plan_rewrite
from lucid.storage.disk import decode, encode, unix_newlines
from lucid.storage.formats.front_matter import field, split_front_matter
from lucid.storage.skills import parse_skill, skill_body, skill_file

_DESCRIPTION_ENTRY = re.compile(r"^description:.*\n(?:[ \t].*\n|\n(?=[ \t]))*+", re.MULTILINE)


def _without_header(body: str) -> str:
    """Return the body alone, as agents often send a whole SKILL.md in its place."""
    body = unix_newlines(body)
    header = split_front_matter(body)[0]
    return (
        skill_body(body) if field(header, "name") or field(header, "description") else body.strip()
    )


def new_skill(
    request: AgentRequest, name: str, description: str, body: str, category: str
) -> Change:
    """Return the change that creates a skill. Raise Refusal if the category is closed to it."""
    harness = request.harness
    category = category.strip("/") or next(iter(harness.skills or ()), "")
    if not takes_category(harness, category):
        allowed = ", ".join(harness.skills or ()) or "none"
        raise Refusal(f"{harness.name} saves skills only in its own categories: {allowed}")
    return plan_creation(name, description, _without_header(body), category)


def rewritten_skill(skill: Skill, seen: Blob, description: str, body: str) -> Change:
    """Return the change that gives a skill a new body. Of its header, only the description goes."""
    text = unix_newlines(decode(seen.read(), skill.path))
    body, description = _without_header(body), " ".join(description.split())
    head = text.rstrip().removesuffix(skill_body(text)).rstrip()
    fresh = skill_file(skill.name, description or skill.description, body).decode()
    if not head:
        return plan_rewrite(skill, seen, fresh)
    if description and description != skill.description:
        entry = _DESCRIPTION_ENTRY.findall(fresh)[0]
        head, found = _DESCRIPTION_ENTRY.subn(lambda _: entry, head, count=1)
        head = head if found else head.removesuffix("---") + entry + "---"
    elif body == skill_body(text):
        return ()
    return plan_rewrite(skill, seen, f"{head}\n\n{body}\n")


def patched_skill(skill: Skill, seen: Blob, old: str, new: str) -> Change:
    """Return the change from `old` to `new`. Raise Refusal unless `old` is there just once."""
    text, old = unix_newlines(decode(seen.read(), skill.path)), unix_newlines(old)
    count = text.count(old) if old else 0
    if count != 1:
        found = f"is there {count} times: give more of it" if count else "is not there"
        raise Refusal(f"the text to replace in {skill.name} {found}")
    text = text.replace(old, new)
    was, now = (parse_skill(skill.path, data) for data in (seen.read(), encode(text)))
    if len(now.problems) > len(was.problems):
        raise Refusal(f"the patch would break {skill.name}: {now.problems[0]}")
    return plan_rewrite(skill, seen, text)


def saving_skill(request: AgentRequest, change: Change, pinned: bool) -> Decision:
    """Return the decision on a change to a skill. That of a pinned skill waits."""
    if not change:
        return Decision(Receipt("known", "The skill says that already."))
    done = Decision(Receipt("saved", "Saved the skill."), change)
    return settle(request, done, "saves a skill", "the skill is pinned" if pinned else "")
