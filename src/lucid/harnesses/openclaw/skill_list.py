"""Skills as OpenClaw finds and lists them."""

import json
import os
import re
import shutil
import sys
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from lucid.harnesses.base import ContextFile
from lucid.harnesses.deliveries import Delivery, misnamed_skills, undelivered
from lucid.harnesses.openclaw.truncation import start_of
from lucid.harnesses.openclaw.workspace_files import AgentSettings, limit_in, path_in
from lucid.harnesses.session_files import SessionFiles
from lucid.model import Scope
from lucid.prompt.parts import utf16_size
from lucid.storage.checkouts import real_path
from lucid.storage.folder import SKILL_FILE
from lucid.storage.formats.front_matter import split_front_matter
from lucid.storage.json5 import load_json5, table
from lucid.storage.skills import read_header
from lucid.text.visible import with_tilde

_DISABLED = "it is switched off in openclaw.json"
_DEEPEST = 6
_LONGEST_SHORT_DESCRIPTION = 220
# The size of OpenClaw's sentences before the list, which count against its cap: when all skills
# are listed, and when some are not (less the two counts that it then states).
_LEAD_SIZES = {"whole": (332, 406), "shortened": (443, 455), "omitted": (426, 438)}


class _Root(NamedTuple):
    folder: Path
    scope: Scope | None  # None for the skills that come with OpenClaw
    follows_links: bool = False


class _Skill(NamedTuple):
    name: str
    description: str
    file: ContextFile
    is_bundled: bool


class SkillList(NamedTuple):
    text: str
    deliveries: list[Delivery]  # of the user's own skills
    notes: list[str]


def listing(agent: AgentSettings) -> SkillList:
    """Return the list of skills in the agent's prompt, and what becomes of each skill."""
    winners: dict[str, tuple[_Skill, str]] = {}
    deliveries, notes = [], []
    for root in _roots(agent):
        for path in _skill_files(root.folder):
            file = ContextFile(path, root.scope or "agent", "on demand", kind="skill")
            text = SessionFiles().text(path)
            header, trouble = _header(text)
            if refusal := _refusal(file, root, agent, header, trouble):
                deliveries += [refusal] if root.scope else []
                continue
            name = str(header.get("name") or "").strip() or path.parent.name
            skill = _Skill(name, header["description"].strip(), file, root.scope is None)
            if name in winners and not winners[name][0].is_bundled:
                why = f"OpenClaw takes the skill of that name in {with_tilde(path.parent)}"
                deliveries.append(Delivery(winners[name][0].file._replace(when="never", why=why)))
            winners[name] = skill, _unlisted_because(skill, header, agent)
    eligible = sorted((s for s, why in winners.values() if not why), key=_order)
    shown, width = _within_limits(eligible, agent)
    for skill, why in winners.values():
        if skill.is_bundled:
            continue
        if why:
            file = skill.file._replace(when="never", why=why, disabled=why == _DISABLED)
            deliveries.append(Delivery(file))
        elif skill in shown:
            deliveries.append(Delivery(skill.file._replace(chars=len(_entry(skill, width)))))
        else:
            fix = "Disable some skills, or raise the limits under skills.limits in openclaw.json."
            why = f"OpenClaw has room to list only {len(shown)} of {len(eligible)} skills"
            deliveries.append(undelivered(skill.file, why, fix, "cut"))
    deliveries += misnamed_skills(agent.workspace / "skills", "OpenClaw")
    if width is not None:
        notes.append(f"OpenClaw cuts each skill's description to {width} characters, for room.")
    if not _bundled_folder():
        notes.append("Not shown: the skills that come with OpenClaw, as it is not on PATH.")
    return SkillList(_rendered(shown, width), deliveries, notes)


def _bundled_folder() -> Path | None:
    if named := path_in(os.environ.get("OPENCLAW_BUNDLED_SKILLS_DIR")):
        return named
    program = shutil.which("openclaw")
    folder = real_path(program).with_name("skills") if program else None
    return folder if folder and folder.is_dir() else None


def _roots(agent: AgentSettings) -> Iterator[_Root]:
    """Yield the folders of skills. Where names clash, the later one wins."""
    for folder in _paths(table(agent.config, "skills", "load").get("extraDirs")):
        yield _Root(folder, "user")
    yield _Root(agent.state / "plugin-skills", None, follows_links=True)
    if bundled := _bundled_folder():
        yield _Root(bundled, None)
        if agent.is_custodian:
            yield _Root(bundled.with_name("custodian-skills"), None)
    yield _Root(agent.state / "skills", "user", follows_links=True)
    if agent.state == Path.home() / ".openclaw":
        yield _Root(Path.home() / ".agents/skills", "user", follows_links=True)
    yield _Root(agent.workspace / ".agents/skills", "agent")
    yield _Root(agent.workspace / "skills", "agent")


def _paths(setting: object) -> list[Path]:
    return list(filter(None, map(path_in, _strings(setting))))


def _strings(value: object) -> list[str]:
    listed = value.split(",") if isinstance(value, str) else value
    return [str(item).strip() for item in listed] if isinstance(listed, list) else []


def _skill_files(folder: Path, depth: int = 0) -> Iterator[Path]:
    """Yield the skills in a folder and its categories. OpenClaw does not look inside a skill."""
    _, folders, files = next(os.walk(folder), ("", [], []))
    if SKILL_FILE in files:
        yield folder / SKILL_FILE
    elif depth < _DEEPEST:
        for name in sorted(folders):
            is_loop = real_path(folder).is_relative_to(real_path(folder / name))
            if not name.startswith(".") and name != "node_modules" and not is_loop:
                yield from _skill_files(folder / name, depth + 1)


def _header(text: str) -> tuple[dict[str, Any], str]:
    """Return the front matter, and what is wrong with it. OpenClaw mends a one-line description."""
    header, trouble = read_header(text)
    if trouble and header:

        def quoted(line: re.Match[str]) -> str:
            value = re.sub(r"""^(["'])(.*)\1$""", r"\2", line[1].strip())
            return f"description: {json.dumps(value, ensure_ascii=False)}"

        mended = re.sub(r"(?m)^description:[ \t]*([^\s|>][^\r\n]*)", quoted, text, count=1)
        header, trouble = read_header(mended)
    # Metadata on the key's own line is read as JSON5, and not as YAML.
    if inline := re.search(r"(?m)^metadata:[ \t]*(\S.*:.*)", split_front_matter(text)[0]):
        header["metadata"] = inline[1]
    return header, trouble


def _refusal(
    file: ContextFile, root: _Root, agent: AgentSettings, header: Mapping[str, Any], trouble: str
) -> Delivery | None:
    """Return the skill as never loaded, if OpenClaw cannot take it."""
    settings = table(agent.config, "skills")
    allowed = [root.folder, *_paths(table(settings, "load").get("allowSymlinkTargets"))]
    is_inside = any(real_path(file.path).is_relative_to(real_path(place)) for place in allowed)
    if not (is_inside or root.follows_links):
        why = "it is a link to outside its folder of skills, which OpenClaw does not follow"
        return undelivered(file, why, "Add its target to skills.load.allowSymlinkTargets.", "skill")
    largest = limit_in(table(settings, "limits"), "maxSkillFileBytes", 256_000)
    if file.path.is_file() and file.path.stat().st_size > largest:
        why = f"OpenClaw reads no skill over {largest:,} bytes"
        return undelivered(file, why, "Move most of it to other files in its folder.", "skill")
    description = header.get("description")
    if trouble and header:
        return undelivered(
            file, f"OpenClaw skips it, as {trouble}", "Put that value in quotes.", "skill"
        )
    if not (isinstance(description, str) and description.strip()):
        fix = "Begin it with front matter that has a `name` and a `description`."
        return undelivered(file, "OpenClaw skips a skill that has no description", fix, "skill")
    return None


def _unlisted_because(skill: _Skill, header: Mapping[str, Any], agent: AgentSettings) -> str:
    """Return why OpenClaw does not offer a sound skill on this machine, or ""."""
    metadata = header.get("metadata")
    with suppress(ValueError, RecursionError):
        metadata = load_json5(metadata) if isinstance(metadata, str) else metadata
    own = table(metadata, "openclaw") or table(metadata, "clawdbot")
    settings = table(agent.config, "skills", "entries", str(own.get("skillKey") or skill.name))
    bundled = _strings(table(agent.config, "skills").get("allowBundled"))
    chosen = agent.own.get("skills")
    if settings.get("enabled") is False:
        return _DISABLED
    if isinstance(chosen, list) and skill.name not in chosen:
        return "it is not among the agent's `skills` in openclaw.json"
    if skill.is_bundled and bundled and skill.name not in bundled:
        return "it is not in skills.allowBundled"
    if str(header.get("disable-model-invocation")).lower() == "true":
        return "only you can call it"
    if (systems := _strings(own.get("os"))) and sys.platform not in systems:
        return f"OpenClaw lists it only on {', '.join(systems)}"
    needs = {} if str(own.get("always")).lower() == "true" else table(own, "requires")
    missing = [name for name in _strings(needs.get("bins")) if not shutil.which(name)]
    if (any_of := _strings(needs.get("anyBins"))) and not any(map(shutil.which, any_of)):
        missing.append(" or ".join(any_of))
    variables = {*os.environ, *table(settings, "env"), *table(agent.config, "env", "vars")}
    variables |= {str(own.get("primaryEnv"))} if settings.get("apiKey") else set()
    missing += [name for name in _strings(needs.get("env")) if name not in variables]
    for key in _strings(needs.get("config")):
        *tables, last = key.split(".")
        value = table(agent.config, *tables).get(last, key == "browser.enabled")
        missing += [] if value or value == {} else [key]
    return f"it needs {', '.join(missing)}" if missing else ""


def _order(skill: _Skill) -> tuple[str, str]:
    """Return a key that sorts as English collation does, with punctuation before digits."""
    return skill.name.casefold().translate({ord("_"): "!", ord("-"): '"'}), skill.name.swapcase()


def _within_limits(
    skills: Sequence[_Skill], agent: AgentSettings
) -> tuple[Sequence[_Skill], int | None]:
    """Return the skills that are listed, and the width to which descriptions are cut, if any."""
    limits = table(agent.config, "skills", "limits")
    cap = limit_in(limits | table(agent.own, "skillsLimits"), "maxSkillsPromptChars", 18_000)
    shown = skills[: limit_in(limits, "maxSkillsInPrompt", 150)]

    def is_over(count: int, width: int | None) -> bool:
        descriptions = "whole" if width is None else "shortened" if width else "omitted"
        of_all, of_some = _LEAD_SIZES[descriptions]
        lead = of_all if count == len(skills) else of_some + len(f"{count}{len(skills)}")
        return lead + utf16_size(_rendered(shown[:count], width)) > cap

    if not is_over(len(shown), None):
        return shown, None
    count = bisect(range(1, len(shown) + 1), False, key=lambda count: is_over(count, 0))
    widths = range(4, _LONGEST_SHORT_DESCRIPTION + 1)
    fitting = bisect(widths, False, key=lambda width: is_over(count, width))
    return shown[:count], widths[fitting - 1] if fitting else 0


def _entry(skill: _Skill, width: int | None) -> str:
    description = skill.description if width is None else " ".join(skill.description.split())
    if width is not None and utf16_size(description) > width:
        description = start_of(description, width - 3).rstrip() + "..." if width else ""
    fields = {
        "name": skill.name,
        "description": description,
        "location": with_tilde(skill.file.path),
    }
    escaped = {tag: escape(value).replace("&#x27;", "&apos;") for tag, value in fields.items()}
    lines = [f"    <{tag}>{value}</{tag}>" for tag, value in escaped.items() if value]
    return "\n".join(["  <skill>", *lines, "  </skill>"])


def _rendered(skills: Sequence[_Skill], width: int | None) -> str:
    entries = [_entry(skill, width) for skill in skills]
    return "\n".join(["<available_skills>", *entries, "</available_skills>"]) if skills else ""
