import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.git.project import Project
from lucid.references.dead import ReferenceCheck, dead_references
from lucid.references.mentions import mentions_in
from lucid.references.records import AgentAssets, SourceText
from tests.references.projects import commit, sources, write
from tests.support import git


def found_in(root, text, file="AGENTS.md"):
    return dead_references(
        Project(root), [SourceText(root / file, text, file.endswith("SKILL.md"))]
    )


def package(**scripts):
    return json.dumps({"scripts": scripts})


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop").resolve()
    kept = ("src/cart.ts", "src/money/tax.ts", "docs/index.md", "web/ui/Basket.tsx")
    gone = ("src/coupon.ts", "docs/launch.md", "web/ui/Banner.tsx", "tools/seed.py", "state.json")
    gone += ("docs/price list.md", "docs/价格.md", "gen/schema.ts", "src/money/index.ts")
    gone += ("app/(till)/[id]/page.tsx",)
    moved = ("src/till.ts", "src/post/label.ts", "src/post/rates.ts", "GUIDE.md", "src/fax.ts")
    tasks = {
        "package.json": package(test="vitest", check="eslint .", smoke="node smoke.js"),
        "Makefile": "CC := cc\nall: app\nship:\n\trsync a b\nsweep:\n\trm -r x\nrun-%:\n\tgo\n",
        "justfile": "serve port='80':\n  http {{port}}\n\nreseed:\n  ./go\n",
        ".claude/skills/pack-boxes/SKILL.md": "Pack them.\n",
    }
    commit(root, sources(*kept, *gone, *moved) | tasks)
    tasks = {
        "package.json": package(test="vitest", lint="eslint ."),
        "Makefile": "all: app\n\tcc\ndeploy:\n\trsync a b\nrun-%:\n\tgo\n",
        "justfile": "serve port='80':\n  http {{port}}\n",
        ".gitignore": "gen/\n*.local.md\n",
    }
    renames = {"src/till.ts": "src/pay.ts", "src/post": "src/shipping", "GUIDE.md": "docs/GUIDE.md"}
    renames |= {"src/fax.ts": "src/telex.ts", ".claude/skills/pack-boxes": ".claude/skills/pack"}
    commit(root, tasks, remove=gone, move=renames)
    commit(root, remove=["src/telex.ts"], move={"src/pay.ts": "src/money/checkout.ts"})
    return root


def test_what_git_saw_go_is_found_with_its_new_name(shop):
    cases = {
        "- Coupons are in `src/coupon.ts:40`.": ("src/coupon.ts", None, True),
        "- The plan is docs/launch.md.": ("docs/launch.md", None, True),
        "- Read *docs/launch.md* first": ("docs/launch.md", None, True),
        "- Start at _GUIDE.md_, then _src/coupon.ts_": ("src/coupon.ts", None, True),
        "- Use `src/coupon.ts` instead of raw sums": ("src/coupon.ts", None, True),
        "- The page is `app/(till)/[id]/page.tsx`": ("app/(till)/[id]/page.tsx", None, True),
        "- 计划在docs/launch.md里": ("docs/launch.md", None, True),
        "- Prices: `docs/价格.md`": ("docs/价格.md", None, True),
        "- Prices: `docs/price list.md`": ("docs/price list.md", None, True),
        "- [Prices](docs/price%20list.md#tax)": ("docs/price%20list.md", None, True),
        "- Payment is in **src/till.ts**": ("src/till.ts", "src/money/checkout.ts", True),
        "- Payment is in `src\\till.ts`": ("src\\till.ts", "src\\money\\checkout.ts", True),
        f"- Payment: {shop}/src/till.ts": (
            f"{shop}/src/till.ts",
            f"{shop}/src/money/checkout.ts",
            True,
        ),
        "- Parcels: `src/post/`": ("src/post/", "src/shipping/", True),
        "- Parcels: `src/post/*.ts`": ("src/post/", "src/shipping/", True),
        "- Labels: `post/label.ts`": ("post/label.ts", "shipping/label.ts", False),
        "- Start at [the guide](./GUIDE.md)": ("./GUIDE.md", "./docs/GUIDE.md", True),
        "- Faxes: `src/fax.ts`": ("src/fax.ts", None, True),
        "- `Banner.tsx` shows offers": ("Banner.tsx", None, False),
        "| seed | `python tools/seed.py` |": ("tools/seed.py", None, True),
        "- Run `npm run check` first": ("check", "lint", True),
        "- Run `pnpm smoke` first": ("smoke", None, False),
        "- Run `npm run bench` first": ("bench", None, False),
        "- Release with `make ship`": ("ship", "deploy", True),
        "- Tidy with `make -j4 sweep`": ("sweep", None, True),
        "- Reset with `just reseed`": ("reseed", None, True),
        "- Use the `pack-boxes` skill": ("pack-boxes", "pack", False),
        "- Refunds are in `src/refund.ts`": ("src/refund.ts", None, False),
        "- See `RETURNS.md` for the rules": ("RETURNS.md", None, False),
        "- Start `docker compose -f stack.yml up`": ("stack.yml", None, False),
    }
    lines = list(cases)
    found = found_in(shop, "\r\n".join(lines))
    assert {lines[d.line - 1]: (d.name, d.new_name, d.certain) for d in found} == cases


def test_names_that_are_alive_or_not_meant_to_be_are_left_alone(shop):
    lines = [
        "`src/cart.ts`, `cart.ts`, `ui/Basket.tsx`, `src/money/tax` and `GUIDE.md` matter",
        "We use Node.js, `@shop/ui`, `lodash/fp` and/or `github.com/shop/ui`",
        "`GET /src/coupon.ts` and https://shop.test/docs/launch.md are served",
        "Types come from `gen/schema.ts`; notes are in `docs/me.local.md`",
        "The program keeps `state.json` in its own folder, if it has one",
        "Each module has an `index.ts`",
        "`src/coupon.ts` was removed in spring",
        "In the billing repository, `src/coupon.ts` has them",
        "Use the cart instead of `src/coupon.ts`",
        "Name it well, for example `src/coupon.ts`",
        "Run a single one with `node src/sums.ts`, or `src/test_file.ts`",
        "Do not recreate `src/coupon.ts`",
        "~~`docs/launch.md`~~",
        "`src/coupon.ts` 已删除",
        "`src/till.ts` → `src/money/checkout.ts`",
        "Name it after the feature, e.g. `src/wishlist.ts`",
        "Tests go in `src/<name>.test.ts` or `src/foo.ts`",
        "The billing repo has `src/invoice.ts`; so has `../billing/src/coupon.ts`",
        "Please make sweep changes, and just reseed it",
        "`npm run test`, `yarn install`, `make all`, `make run-web` and `just serve` work",
        "<!-- `src/coupon.ts` -->",
        "Removed in 2.0:\n  - `src/coupon.ts`",
    ]
    assert found_in(shop, "\n".join(f"- {line}" for line in lines)) == []


def test_the_evidence_names_each_commit_and_its_day(shop):
    last, middle = git(shop, "log", "-2", "--abbrev=7", "--format=%h on %cs").splitlines()
    found = found_in(shop, "`src/coupon.ts`, `src/fax.ts`, `src/till.ts`")
    assert [dead.message for dead in found] == [
        f"src/coupon.ts was deleted in {middle}.",
        f"src/fax.ts was renamed to src/telex.ts in {middle}, and deleted in {last}.",
        f"src/till.ts was renamed to src/pay.ts in {middle}, and is now src/money/checkout.ts.",
    ]


def test_a_name_is_read_from_its_tree_its_heading_and_its_file(shop):
    tree = "```\nshop/\n├── src/\n│   ├── cart.ts\n│   ├── post/   # parcels\n│   └── money/\n"
    tree += "│       └── index.ts\n└── docs/\n    └── index.md\n```\n"
    found = found_in(shop, tree + "\n## Money (`src/money/`)\n\n- `index.ts` and `tax.ts`\n")
    expected = [(5, "post/", "shipping/"), (7, "index.ts", None), (14, "index.ts", None)]
    assert [(dead.line, dead.name, dead.new_name) for dead in found] == expected
    (nested,) = found_in(shop, "[Pay](../src/till.ts), [cart](../src/cart.ts)", "docs/AGENTS.md")
    assert nested.new_name == "../src/money/checkout.ts"
    (outside,) = found_in(shop, "[Pay](src/till.ts), [a note](later.md)", "../memory/pay.md")
    assert outside.new_name == "src/money/checkout.ts"


def test_a_package_means_its_own_file_though_another_has_the_name(tmp_path):
    root = tmp_path.resolve()
    commit(root, sources("api/src/auth.ts", "api/src/main.ts", "web/src/auth.ts"))
    commit(root, remove=["api/src/auth.ts"])
    assert [dead.certain for dead in found_in(root, "`src/auth.ts`", "api/AGENTS.md")] == [False]
    assert found_in(root, "`src/auth.ts`") == []


def test_a_worktree_and_changes_that_are_not_committed(shop, tmp_path):
    git(shop, "worktree", "add", "-q", "--detach", tmp_path / "side")
    side = (tmp_path / "side").resolve()
    git(side, "mv", "src/cart.ts", "src/bag.ts")
    (side / "docs/index.md").unlink()
    write(side, {"src/coupon.ts": "It is back."})
    found = found_in(side, "`src/cart.ts`\n\n`docs/index.md`\n\n`src/coupon.ts` `src/money/tax.ts`")
    assert [(d.name, d.new_name, d.certain) for d in found] == [
        ("src/cart.ts", "src/bag.ts", True),
        ("docs/index.md", None, False),
    ]


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0", "no git"])
def test_less_history_gives_less_and_nothing_is_fetched(shop, tmp_path, option):
    copy = tmp_path.resolve() / "copy"
    if option == "no git":
        shutil.copytree(shop, copy, ignore=shutil.ignore_patterns(".git"))
    else:
        git(shop, "config", "uploadpack.allowFilter", "true")
        git(tmp_path, "clone", "-q", option, shop.as_uri(), copy)
    before = sorted(copy.rglob("*"))
    found = found_in(copy, "- `src/till.ts`\n- `Banner.tsx`\n- `src/cart.ts`\n- `npm run check`")
    summary = [(dead.name, dead.new_name, dead.certain) for dead in found]
    if option == "--filter=blob:none":
        renamed = ("src/till.ts", "src/money/checkout.ts", True)
        assert summary == [renamed, ("Banner.tsx", None, False), ("check", None, False)]
    else:
        assert summary == [("src/till.ts", None, False), ("check", None, False)]
    assert sorted(copy.rglob("*")) == before


def test_a_sparse_checkout_has_no_dead_files(shop, tmp_path):
    git(tmp_path, "clone", "-q", "--sparse", shop, "copy")
    assert (
        found_in(tmp_path.resolve() / "copy", "`src/cart.ts`, [docs](docs/index.md), `web/ui/`")
        == []
    )


def test_an_agents_home_has_dead_skills_jobs_and_support_files(tmp_path):
    home = tmp_path.resolve()
    write(home, sources("skills/brew/references/water.md", "skills/other/references/milk.md"))
    memory = [
        "Coffee: use the brew-tea skill, the `grind` skill or the never-seen skill",
        "Cron job 0a1b2c3d4e5f sends the digest, and cron job 'tea-timer' rings",
        "Cron (99aa88bb77cc) waters the plants; run `npm run pour` or [it](src/kettle.py)",
    ]
    skill = (
        "Read `references/water.md`, `references/beans.md`, `references/milk.md` and `src/main.py`."
    )
    agent = AgentAssets(["grind"], ["brew-tea"], '[{"id": "99aa88bb77cc"}]', is_home=True)
    documents = [
        SourceText(home / "MEMORY.md", "\n§\n".join(memory)),
        SourceText(home / "skills/brew/SKILL.md", skill, is_skill=True),
    ]
    found = ReferenceCheck(Project(home), agent).run(documents)
    assert [d.name for d in found] == [
        "brew-tea",
        "0a1b2c3d4e5f",
        "tea-timer",
        "references/beans.md",
    ]


PIECES = [
    "`",
    "```",
    "\n",
    "- ",
    "# ",
    "├── ",
    "a/",
    "b.md",
    "../",
    "/",
    "~",
    "[x](",
    ")",
    " ",
    "é",
]
PIECES += ["\0", "%00", "make ", "npm run ", "skill ", "<!--", "-->", "\\", "*", "{a}", ":", "."]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_can_be_read_and_each_name_stands_on_its_line(tmp_path_factory, text):
    for mention in mentions_in(text):
        assert mention.written in text.split("\n")[mention.line - 1]
    found_in(tmp_path_factory.getbasetemp() / "nowhere", text)


def test_names_under_a_heading_that_gives_another_folder_are_not_the_projects(shop):
    rule = "- The plan is in `docs/launch.md`\n"
    assert found_in(shop, f"## Notes in `~/office/planning/`\n\n{rule}") == []
    assert found_in(shop, f"## Notes in `~/code/{shop.name}/`\n\n{rule}")


def test_a_path_that_differs_only_in_case_is_offered_its_real_spelling(shop):
    if (shop / "SRC").exists():
        pytest.skip("this file system ignores case")
    (dead,) = found_in(shop, "- Taxes are in `Src/money/Tax.ts`. Ask `Src/Money`.\n")
    assert (dead.new_name, dead.certain) == ("src/money/tax.ts", False)


@pytest.mark.parametrize(
    ("text", "file", "new_name"),
    [
        ("Baskets are drawn by `web/ui/basket.tsx`.", "AGENTS.md", "web/ui/Basket.tsx"),
        ("If you add a field, change `ui/basket.tsx`.", "AGENTS.md", "ui/Basket.tsx"),
        ("Taxes are in `./money/Tax.ts`.", "src/AGENTS.md", "./money/tax.ts"),
        ("The pages are in `Docs/`.", "AGENTS.md", "docs/"),
        ("Read [the guide](../docs/guide.md#top).", "src/AGENTS.md", "../docs/GUIDE.md"),
        ("Read [the guide](guide.md).", "docs/AGENTS.md", "GUIDE.md"),
        ("Scripts are in `Package.json`.", "AGENTS.md", "package.json"),
        ("We like Package.json a lot.", "AGENTS.md", None),
        ("Each widget has a `basket.tsx`.", "AGENTS.md", None),
    ],
)
def test_other_capitals_are_found_from_any_folder_and_in_any_setting(shop, text, file, new_name):
    if (shop / "SRC").exists():
        pytest.skip("this file system ignores case")
    assert [dead.new_name for dead in found_in(shop, text, file)] == [new_name] * bool(new_name)
