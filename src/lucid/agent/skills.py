"""What an agent may do to skills."""

import re

from lucid.agent.policy import AgentRequest, Decision, Receipt, Refusal, settle
from lucid.model import Blob, Change, Skill
from lucid.prompt.access import takes_category
from lucid.services.skills import creating, rewriting
from lucid.storage.disk import decode, encode, unix_newlines
from lucid.storage.formats.front_matter import field, split_front_matter
from lucid.storage.skills import parse_skill, skill_body, skill_file

_DESCRIPTION_ENTRY = re.compile(r"^description:.*\n(?:[ \t].*\n|\n(?=[ \t]))*+", re.MULTILINE)


def _given(body: str) -> str:
    """Agents often send a whole SKILL.md as the body. Other text between rules is no header."""
    header = split_front_matter(body := unix_newlines(body))[0]
    return (
        skill_body(body) if field(header, "name") or field(header, "description") else body.strip()
    )


def new_skill(
    request: AgentRequest, name: str, description: str, body: str, category: str
) -> Change:
    harness = request.harness
    category = category.strip("/") or next(iter(harness.skills or ()), "")
    if not takes_category(harness, category):
        allowed = ", ".join(harness.skills or ()) or "none"
        raise Refusal(f"{harness.name} saves skills only in its own categories: {allowed}")
    return creating(name, description, _given(body), category)


def rewritten_skill(skill: Skill, seen: Blob, description: str, body: str) -> Change:
    """A new body. Of the header only the description can change: its other lines stay."""
    text = unix_newlines(decode(seen.read(), skill.path))
    body, description = _given(body), " ".join(description.split())
    head = text.rstrip().removesuffix(skill_body(text)).rstrip()
    fresh = skill_file(skill.name, description or skill.description, body).decode()
    if not head:
        return rewriting(skill, seen, fresh)
    if description and description != skill.description:
        entry = _DESCRIPTION_ENTRY.findall(fresh)[0]
        head, found = _DESCRIPTION_ENTRY.subn(lambda _: entry, head, count=1)
        head = head if found else head.removesuffix("---") + entry + "---"
    elif body == skill_body(text):
        return ()
    return rewriting(skill, seen, f"{head}\n\n{body}\n")


def patched_skill(skill: Skill, seen: Blob, old: str, new: str) -> Change:
    text, old = unix_newlines(decode(seen.read(), skill.path)), unix_newlines(old)
    if (count := text.count(old) if old else 0) != 1:
        found = f"is there {count} times: give more of it" if count else "is not there"
        raise Refusal(f"the text to replace in {skill.name} {found}")
    text = text.replace(old, new)
    was, now = (parse_skill(skill.path, data) for data in (seen.read(), encode(text)))
    if len(now.problems) > len(was.problems):
        raise Refusal(f"the patch would break {skill.name}: {now.problems[0]}")
    return rewriting(skill, seen, text)


def saving_skill(request: AgentRequest, change: Change, pinned: bool) -> Decision:
    if not change:
        return Decision(Receipt("known", "The skill says that already."))
    done = Decision(Receipt("saved", "Saved the skill."), change)
    return settle(request, done, "saves a skill", "the skill is pinned" if pinned else "")
