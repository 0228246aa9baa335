import json
import sqlite3
from contextlib import closing

import pytest

from lucid.brain import Brain
from lucid.git.runner import Git
from lucid.harnesses.claude_code.home_folder import memory_folder
from lucid.model import LucidError
from tests.references.projects import commit, sources, write
from tests.support import git, lucid, write_skill

RULES = """# Shop

- Payment is in `src/till.ts`, beside `src/till.tsx.map`.
- Prices are whole cents. Coupons are in `src/coupon.ts`.

```sh
node src/cart.ts
node src/till.ts
```

| part | file |
| --- | --- |
| cart | `src/cart.ts` |
| offers | `src/coupon.ts` |
"""


@pytest.fixture
def shop(tmp_path):
    root = tmp_path.resolve() / "my.shop"
    commit(root, sources("src/till.ts", "src/cart.ts", "src/coupon.ts") | {"AGENTS.md": RULES})
    commit(root, remove=["src/coupon.ts"], move={"src/till.ts": "src/pay.ts"})
    return root


def dead(brain):
    return [proposal for proposal in brain.review.dream() if proposal.kind == "dead"]


def test_json_places_facts_blocks_and_tables_and_suggests_only_renames(shop):
    Brain.init(shop)
    proposals = [
        p for p in json.loads(lucid(shop, "dream", "--json").stdout) if p["kind"] == "dead"
    ]
    summary = [(e["file"], e["line"], p["suggested"]) for p in proposals for e in p["entries"]]
    expected = [(3, 1), (4, None), (6, 1), (11, None)]
    assert summary == [("AGENTS.md", *each) for each in expected]
    assert all(
        p["sure"] and bool(p["choices"][0]["lost"]) != bool(p["suggested"]) for p in proposals
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_first_choice_changes_only_what_is_dead_and_can_be_undone(shop, newline):
    rules = shop / "AGENTS.md"
    rules.write_text(RULES, newline=newline)
    brain = Brain.init(shop)
    for _ in range(4):
        proposal = dead(brain)[0]
        brain.review.accept(proposal, None if proposal.suggested == 0 else 0)
    mended = RULES.replace("till.ts`", "pay.ts`").replace("till.ts\n", "pay.ts\n")
    mended = mended.replace(" Coupons are in `src/coupon.ts`.", "").partition("| offers")[0]
    assert rules.read_bytes() == mended.replace("\n", newline).encode()
    assert dead(brain) == []
    for _ in range(4):
        brain.history.undo()
    assert rules.read_bytes() == RULES.replace("\n", newline).encode()


def test_a_fact_that_could_only_be_removed_can_be_reworded(shop):
    write(shop, {"AGENTS.md": "- Coupons: `src/coupon.ts`\n"})
    brain = Brain.init(shop)
    brain.review.accept(dead(brain)[0], 0, text="Coupons: `src/cart.ts`")
    assert (shop / "AGENTS.md").read_text() == "- Coupons: `src/cart.ts`\n"


def test_a_rejection_outlasts_a_rewording(shop):
    brain = Brain.init(shop)
    brain.review.reject(next(p for p in dead(brain) if "coupon" in p.title))
    write(shop, {"AGENTS.md": RULES.replace("Coupons are", "Vouchers live")})
    assert {proposal.title for proposal in dead(brain)} == {"src/till.ts"}


def test_a_kept_dream_follows_the_project_and_asks_git_nothing(shop, monkeypatch):
    brain = Brain.init(shop)
    dead(brain)
    first = dead(brain)
    with monkeypatch.context() as patch:
        patch.setattr(Git, "stay_offline", lambda _: pytest.fail("the project's git was opened"))
        assert dead(brain) == first
    write(shop, {"src/coupon.ts": "It is back."})
    assert {proposal.title for proposal in dead(brain)} == {"src/till.ts"}
    git(shop, "rm", "-q", "src/cart.ts")
    assert any("src/cart.ts was deleted" in proposal.reason for proposal in dead(brain))


def test_an_agents_memory_of_a_project_is_held_to_that_project(shop):
    note = (
        "---\nname: Pay\ndescription: Where payment is\ntype: project\n---\n\nIn `src/till.ts`.\n"
    )
    folder = memory_folder(shop)
    write(folder, {"pay.md": note, "MEMORY.md": "- [Pay](pay.md) — Where payment is\n"})
    brain = Brain.init(folder)
    (proposal,) = dead(brain)
    brain.review.accept(proposal)
    assert "In `src/pay.ts`." in (folder / "pay.md").read_text()


def test_a_home_loses_a_skill_a_job_and_a_support_file(make_brain, tmp_path):
    root = tmp_path / "brain"
    write_skill(root, "brew-tea")
    skill = write_skill(root, "grind", body="1. Read references/burrs.md first.")
    write(root, sources("skills/grind/references/burrs.md") | {"cron/jobs.json": '{"jobs": []}'})
    brain = make_brain(
        MEMORY=["For tea use the brew-tea skill", "Cron 0a1b2c3d4e5f sends the digest"]
    )
    assert [proposal.title for proposal in dead(brain)] == ["0a1b2c3d4e5f"]
    renames = {"skills/grind/references/burrs.md": "skills/grind/references/mills.md"}
    commit(root, remove=["skills/brew-tea"], move=renames)
    proposals = dead(brain)
    assert [p.title for p in proposals] == [
        "brew-tea",
        "0a1b2c3d4e5f",
        "grind: references/burrs.md",
    ]
    brain.review.accept(proposals[-1])
    assert "Read references/mills.md first." in skill.read_text()


def test_a_fact_that_is_only_a_link_is_mended_with_its_label(shop):
    commit(shop, {"AGENTS.md": "For details, see [src/till.ts](src/till.ts).\n"})
    brain = Brain.init(shop)
    brain.review.accept(dead(brain)[0])
    assert (shop / "AGENTS.md").read_text() == "For details, see [src/pay.ts](src/pay.ts).\n"


def test_a_workspace_is_held_to_the_jobs_in_its_agents_database(own_machine):
    state, ids = own_machine / ".openclaw", [f"{n * 8}-1111-2222-3333-{n * 12}" for n in "45"]
    memory = "".join(f"- Cron job {job} waters bed {n}\n" for n, job in enumerate(ids))
    write(state, {"workspace/MEMORY.md": memory, "workspace/SOUL.md": "# Soul\n", "state/x": ""})
    brain = Brain.open(state / "workspace")
    assert dead(brain) == []
    with closing(sqlite3.connect(state / "state/openclaw.sqlite")) as database, database:
        database.execute("CREATE TABLE cron_jobs (job_id, name, job_json)")
        database.execute("INSERT INTO cron_jobs VALUES (?, 'water', '{}')", ids[:1])
    assert [proposal.title for proposal in dead(brain)] == ids[1:]


def test_a_dead_name_with_no_remedy_says_where_to_edit(make_brain, tmp_path):
    write_skill(tmp_path / "brain", "grind", body="See [the burrs](references/burrs.md).")
    brain = make_brain(MEMORY=["Grind fine."])
    (proposal,) = (each for each in brain.dream() if each.kind == "dead")
    with pytest.raises(LucidError, match=r"edit the file or reject this\. grind, line \d+"):
        brain.review.accept(proposal)
