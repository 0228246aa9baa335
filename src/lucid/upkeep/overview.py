"""Gathers what the Overview and `lucid status` tell of one brain. `story.py` puts it in words."""

from collections.abc import Iterator
from typing import NamedTuple

from lucid.context.builder import Context
from lucid.conversations.service import Conversations
from lucid.harnesses.base import Finding
from lucid.review.news import News, news
from lucid.services.skill_table import index_size, unused
from lucid.upkeep.health import check
from lucid.upkeep.prompt_cost import Spending, costs, trend
from lucid.upkeep.skill_report import skill_table
from lucid.workspace.inventory import all_files
from lucid.workspace.loader import Workspace
from lucid.write.writer import Writer

_ABOUT_LUCID = "unscanned"  # the code of a finding about Lucid's own set-up, and not the memory


class Overview(NamedTuple):
    """A brain's news, what is wrong with it, and what it costs."""

    news: News
    findings: list[Finding]
    spending: Spending


def overview(writer: Writer, context: Context, since: str | None = None) -> Overview:
    """Return all three parts. The app asks for them one by one."""
    workspace = writer.workspace
    return Overview(news(workspace, since), findings(writer, context), spending(workspace, context))


def findings(writer: Writer, context: Context) -> list[Finding]:
    """Return what a quick `check` finds in the memory, and the stores that no agent loads."""
    found = [each for each in check(writer, context, quick=True) if each.code != _ABOUT_LUCID]
    told = {finding.file for finding in found if finding.code != "nearly-full"}
    found += (each for each in _never_loaded(writer.workspace) if each.file not in told)
    return found


def _never_loaded(workspace: Workspace) -> Iterator[Finding]:
    if workspace.project:  # its agents' adapters report that
        return
    snapshot = workspace.load()
    for file in all_files(workspace, snapshot, workspace.settings, with_skills=False):
        has_facts = file.store and snapshot.stores[file.store].facts
        if has_facts and file.loads and file.when == "never":
            load = file.loads[0]
            message = f"{file.label} never reaches {load.agent}: {load.why}"
            yield Finding("not-loaded", message, file=file.path, line=1)


def spending(workspace: Workspace, context: Context) -> Spending:
    """Return the costs. Uses of skills are the agents' counts and the transcripts read so far."""
    rows = [row for row in skill_table(workspace, update=False) if not row.skill.archived]
    idle = unused(rows)
    conversations = Conversations(workspace)
    is_rough = bool(idle) and not conversations.count() and conversations.is_behind()
    prices, history = costs(workspace, context), trend(workspace)
    return Spending(prices, history, len(rows), len(idle), index_size(idle), is_rough)
