"""Memories as Claude Code and OpenClaw keep them."""

from pathlib import Path

from lucid.brain import Brain


def topic(name, type_name, body, description="What it is about"):
    header = f"name: {name}\ndescription: {description}\nmetadata:\n  type: {type_name}\n"
    return f"---\n{header}---\n\n{body}\n"


CLAUDE = {
    "MEMORY.md": (
        "# Memory index\n\n"
        "- [Role](user_role.md) — backend engineer\n"
        "- [Tests](feedback_tests.md) — real database in integration tests\n"
        "- [No mocks](feedback_mocks.md) — same again\n"
        "\n## Project\n"
        "- [Staging](staging.md) — staging is on port 8080\n"
        "- [Dashboards](dashboards.md) — where latency is shown\n"
    ),
    "user_role.md": topic("user-role", "user", "The user is a backend engineer."),
    "feedback_tests.md": topic("tests", "feedback", "Integration tests use a real database."),
    "feedback_mocks.md": topic("mocks", "feedback", "Integration tests use a real database"),
    "staging.md": (
        "---\nname: staging   \ndescription: Staging: where it runs\ntype: project\n---\n"
        "Staging listens on port 8080.\n\n**Why:** see [[mocks]] and [[tests|the rule]].\n"
    ),
    "dashboards.md": "Latency graphs are in Grafana. Check `[[mocks]]` too.",
}

OPENCLAW = {
    "MEMORY.md": (
        "# MEMORY.md\n\n<!-- Kept by the agent -->\n\nLong-term notes,\nwrapped by hand.\n\n"
        "## Servers\n\n"
        "* The backup runs every night at 02:00\n"
        "* The NAS is at 10.0.0.5\n    - mounted on /mnt/nas\n    - 8 TB\n"
        "* The backup runs every night at 02:00.\n\n"
        "| host | role |\n|---|---|\n| pi | dns |\n\n"
        "```sh\n- not a fact\n```\n\n"
        "## Garden\n1. Tomatoes go out in May\n2. The hose leaks\n"
    ),
    "USER.md": "# USER.md\n\n- **Timezone:** Europe/Lisbon\n",
    "AGENTS.md": "# AGENTS.md\n\nRead MEMORY.md first.\n",
    "SOUL.md": "Be brief.\n",
}

# How editors save a file.
SAVED = {
    "as it is": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines around": lambda text: f"\n{text}\n\n",
}


def write_files(root, files, saved="as it is"):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(SAVED[saved](text).encode())
    return root


def adopted(root, files, saved="as it is"):
    return Brain.init(write_files(root, files, saved))


def markdown_files(root):
    """All that an agent would find if it scanned its folder for Markdown."""
    return {str(file.relative_to(root)): file.read_bytes() for file in Path(root).rglob("*.md")}


def fact_with(brain, words):
    return next(fact for fact in brain.facts if words in fact.text)


def merge(brain, survivor, other, text=None):
    from dataclasses import replace

    from lucid.model import FactEdit
    from lucid.write.policy import Intent

    merged = replace(survivor, text=text or survivor.text, supersedes=(other.id,))
    return brain.writer.write((FactEdit(survivor, merged), FactEdit(other, None)), Intent("merge"))
