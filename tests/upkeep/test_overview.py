"""`lucid status` and `Brain.overview`: news, findings, costs and the next step."""

import json

from lucid import Brain
from lucid.services.visits import visits
from lucid.upkeep import story
from tests.hermes_homes import hermes_home
from tests.review.test_lost import GLAZE, OTHER, RULE, TOKEN, WEAK
from tests.support import git, lucid, write_skill, write_store


def committed_on(folder, day, facts, monkeypatch):
    write_store(folder, "MEMORY", facts)
    (folder / "config.yaml").write_text("{}")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", f"{day}T12:00:00")
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "Backup")


def test_status_leads_with_a_weakened_rule_and_a_script_makes_no_visit(make_brain):
    brain = make_brain(MEMORY=[OTHER, RULE])
    write_store(brain.root, "MEMORY", [OTHER, WEAK, GLAZE, f"The token is {TOKEN}"])
    shown = lucid(brain.root, "status", "--since", "7d").stdout
    assert "1 lost · 2 learned" in shown and TOKEN not in shown
    assert shown.index("weakened “Never reboot") < shown.index(f"learned  {GLAZE}")
    assert "Next: A rule was weakened" in shown

    printed = lucid(brain.root, "status", "--json").stdout
    (loss,) = json.loads(printed)["news"]["lost"]
    assert (loss["before"], loss["after"]) == (RULE, WEAK) and TOKEN not in printed
    assert brain.review.find(loss["proposal"]).kind == "lost"
    assert visits(brain.workspace) == []


def test_news_and_the_trend_come_from_a_folders_own_git(tmp_path, monkeypatch):
    committed_on(tmp_path, "2026-12-01", [OTHER], monkeypatch)
    committed_on(tmp_path, "2026-12-30", [OTHER.replace("nine", "ten"), GLAZE], monkeypatch)
    brain = Brain.open(tmp_path)
    news = brain.review.news("2026-12-20", losses=False)
    assert [item.after.text for item in news.learned] == [GLAZE]
    assert [item.before.text for item in news.changed] == [OTHER]
    points = brain.overview().spending.trend
    assert points[0] == ("2026-12-01", len(OTHER))
    assert points[-1] == ("2027-01-02", len((tmp_path / "memories/MEMORY.md").read_text()))
    assert story.chart(points).startswith("▁▁") and story.chart(points).endswith("█")
    assert not (tmp_path / ".lucid").exists()


def test_a_first_look_claims_no_quiet_week_and_no_trend(tmp_path):
    write_store(tmp_path, "MEMORY", [OTHER])
    overview = Brain.open(tmp_path).overview()
    assert story.news_section(overview.news).title.startswith("Since its record began")
    assert "None yet" in story.cost_section(overview.spending).lines[-1].text
    assert story.next_step(*overview, waiting=0).place.command == "lucid dream"
    assert story.next_step(*overview, waiting=0, proposals=0).text.startswith("Nothing is urgent")


def test_the_cost_is_the_preview_and_a_store_that_is_switched_off_is_named(tmp_path):
    config = "memory:\n  user_profile_enabled: false\n"
    brain = hermes_home(tmp_path / "home", config, MEMORY=[OTHER], USER=["Works left-handed."])
    write_skill(brain.root, "glaze")
    _, findings, spending = brain.overview()
    (cost,) = spending.costs
    preview = brain.preview("hermes")
    assert cost.total == len(preview.text)
    assert [len(s.text) for s in preview.sections if "glaze" in s.text] == [cost.skills]
    assert [f.file.name for f in findings if f.code == "not-loaded"] == ["USER.md"]


def test_a_first_look_tells_the_news_of_a_history_that_began_this_week(tmp_path, monkeypatch):
    committed_on(tmp_path, "2026-12-30", [OTHER, RULE], monkeypatch)
    committed_on(tmp_path, "2026-12-31", [OTHER, GLAZE], monkeypatch)
    news = Brain.open(tmp_path).overview().news
    assert [item.after.text for item in news.learned] == [GLAZE]
    assert [item.before.text for item in (*news.removed, *news.lost)] == [RULE]
    assert "own git was not searched" in lucid(tmp_path, "search", "--deleted", "reboot").stderr
