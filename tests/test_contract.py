"""What the first release documented keeps working, and nothing is public without being documented.

Add to the lists here when a release promises more. Take from them only with an upgrade step.
"""

import ast
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import anyio
import click
import pytest

import lucid
from lucid.cli.main import lucid as command_line
from lucid.servers.mcp_tools import make_server
from tests.support import lucid as run
from tests.support import write_skill, write_store

DOCS = Path(__file__).parents[1] / "docs"

COMMANDS = """
demo --reset --json
init [FOLDER] --json
model fetch
completion {bash|zsh|fish}
list --store --kind --topic --json
search TEXT... --limit --harness --json
show ID --json
add TEXT --store --kind --topic --pin --unpin --expires --not-a-secret --json
edit ID [TEXT] --kind --topic --pin --unpin --expires --not-a-secret --json
move ID... --store --before --scope --json
eject --yes --json
split ID [PART]... --json
rm ID... --yes --json
dream --json
accept ID --choice --text --only --yes --json
reject ID --json
status --json
commit --json
discard [ID|PATH]... --json
log [ID] --since --limit --diff --json
revert REV --fact --force --json
undo --force --json
redo --force --json
prompt --harness --task --at --json
skills archive NAME --json
skills create NAME DESCRIPTION --body --category --json
skills edit NAME [TEXT] --json
skills list --archived --harness --json
skills match TEXT... --limit --harness --json
skills restore NAME --json
skills show NAME --json
check --json
watch --once --settle --idle --sync
serve --harness --by-folder --http --host --port
token [HARNESS] --revoke
hook --harness --extract
connect {claude-code|hermes|other} --harness --extract --undo --yes
branch --json
branch create NAME --from --stay --json
branch diff NAME [OTHER] --prompt --harness --json
branch drop NAME --json
branch list --json
branch merge NAME --json
branch switch NAME --json
sync [REMOTE|URL] --yes --set-upstream --json
forget ID --plain --yes --json
import SOURCE --store --dry-run --yes --json
export [FILE|FOLDER] --store --skills --force --json
"""
FACT = "id store text kind topic created updated confirmed source session expires pinned supersedes"
SKILL = "name category path description size problems"
WRITE = "rev summary facts"
JSON_KEYS = {
    "list": FACT,
    "search kiln": FACT,
    "show {id}": FACT,
    "dream": "id kind sure title reason entries skills suggested choices "
    "choices.label choices.diff choices.frees",
    "log": "rev author date summary action facts session reverts final parents",
    "status": "brain branch withheld waiting stores.name stores.facts stores.size stores.limit "
    "stores.problem uncommitted.id uncommitted.diff",
    "prompt": "harness text size tokens budget sections left_out notes",
    "skills list": SKILL,
    "skills match glaze tiles": f"{SKILL} score words",
    "check": "code message harms subjects",
    "add Clay": f"{WRITE} {FACT}",
    "rm {id}": WRITE,
}
TOOLS = {
    "context": "task",
    "recall": "query limit",
    "remember": "text kind topic expires",
    "correct": "id text",
    "remove": "id",
    "list_skills": "task",
    "load_skill": "name file",
    "save_skill": "name description body category",
    "patch_skill": "name old new",
    "brief": "target",
    "list_proposals": "",
    "propose": "plan",
    "more": "cursor",
}
# Each call, with its leading arguments in order. Those that end in = may stand anywhere.
CALLS = {
    "Brain": "open(path) init(path) demo() fact(fact_id) search(text) dream() "
    "add(text,store,kind=,topic=,pinned=,expires=) match_skills(text,limit=) "
    "prompt(harness,task) preview(harness,task) agent(harness,session) "
    "session(harness,task=,system=,window=,tool_limit=,summarise=,extract=)",
    "Review": "accept(proposal) reject(proposal)",
    "HistoryService": "log() revert() undo()",
    "Exchange": "import_from(approve=) export_facts() export_skills()",
    "Agent": "context(task) recall(query,limit) remember(text,kind,topic,expires,review=) "
    "correct(fact_id,text) remove(fact_id) list_skills(task) load_skill(name,file) "
    "save_skill(name,description,body,category) patch_skill(name,old,new)",
    "Session": "user(text) assistant(reply) tool(result,call_id) messages() checkpoint(note) "
    "child(task,system=,window=,tool_limit=,summarise=,extract=) refresh() close(episode)",
}
# What Lucid's own packages use, and no program should.
INTERNAL = {
    "Brain": {"workspace", "writer", "context"},
    "Agent": {"writer", "source", "request", "served", "in_session"}
    | {"private_reads", "private_store"},
    "Session": set(),
}


def documented(*pages):
    text = re.sub(r"(?s)```.*?```", "", "".join((DOCS / page).read_text() for page in pages))
    return set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]*`", text))))


def keys_of(value, prefix=""):
    for item in value if isinstance(value, list) else [value]:
        for key, inner in item.items() if isinstance(item, dict) else ():
            yield prefix + key
            yield from keys_of(inner, f"{prefix}{key}.")


@pytest.mark.parametrize("usage", COMMANDS.strip().splitlines())
def test_each_command_takes_its_arguments_and_options(usage):
    command, words = command_line, usage.split()
    while words and words[0][0].islower():
        command = command.get_command(click.Context(command), words.pop(0))
    options = {name for p in command.params for name in (*p.opts, *p.secondary_opts)}
    assert {word for word in words if word.startswith("--")} <= options
    promised = [word for word in words if not word.startswith("--")]
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    assert len(arguments) >= len(promised)
    assert sum(p.required for p in arguments) <= sum(word[0] != "[" for word in promised)
    for word, argument in zip(promised, arguments, strict=False):
        assert argument.nargs == -1 or not word.endswith("...")
        if word.startswith("{") and isinstance(argument.type, click.Choice):
            assert set(word.strip("{}").split("|")) <= set(argument.type.choices)


@pytest.mark.parametrize("command", JSON_KEYS)
def test_each_command_prints_its_json_keys(make_brain, command):
    facts = ["The kiln is fired with gas.", "The kiln is fired with gas"]
    brain = make_brain(MEMORY=facts, settings="[harnesses.small]\nbudget = 10")
    write_skill(brain.root, "glaze-tiles", "Glaze tiles")
    write_store(brain.root, "USER", ["Lives in Porto."])
    printed = run(brain.root, *command.format(id=brain.facts[0].id).split(), "--json")
    assert set(JSON_KEYS[command].split()) <= set(keys_of(json.loads(printed.stdout)))


def test_the_mcp_tools_and_their_arguments_are_the_documented_ones(make_brain):
    tools = anyio.run(make_server(make_brain(), lambda _: "default").list_tools)
    served = {tool.name: " ".join(tool.input_schema["properties"]) for tool in tools}
    assert served == TOOLS
    assert set(served) <= documented("mcp.md")


@pytest.mark.parametrize("owner", CALLS)
def test_each_call_takes_its_arguments(owner):
    for name, listed in re.findall(r"(\w+)\((.*?)\)", CALLS[owner]):
        parameters = inspect.signature(getattr(getattr(lucid, owner), name)).parameters
        taken = [parameter for parameter in parameters if parameter != "self"]
        leading = re.findall(r"(\w+)(?:,|$)", listed)
        assert taken[: len(leading)] == leading, name
        assert set(re.findall(r"(\w+)=", listed)) <= set(taken), name


def test_each_object_has_its_attributes(make_brain, tmp_path):
    brain = make_brain()
    write_skill(brain.root, "glaze-tiles", "Glaze tiles")
    (tmp_path / "mem0.json").write_text('[{"memory": "Lives in Porto."}]')
    plan, _ = brain.exchange.import_from(tmp_path / "mem0.json")
    with brain.session() as session:
        for thing, names in (
            (brain, "facts skills review edits shelf history exchange"),
            (brain.add("The kiln is gas."), FACT),
            (brain.agent().remember("Clay is damp."), "status message id other rev"),
            (brain.match_skills("glaze tiles")[0], "fits"),
            (session, "size agent rules receipts"),
            (plan, "archived"),
            (brain.exchange.export_facts(["MEMORY"]), "items"),
        ):
            assert [name for name in names.split() if not hasattr(thing, name)] == []


def test_every_export_loads_is_documented_and_is_known_to_type_checkers():
    assert {"Brain", "Fact", "LucidError", "Proposal"} <= set(lucid.__all__)
    assert all(getattr(lucid, name) for name in lucid.__all__)
    assert set(lucid.__all__) - documented("library.md") == set()
    source = Path(lucid.__file__)
    aliases = [node for node in ast.walk(ast.parse(source.read_text())) if type(node) is ast.alias]
    assert {alias.asname for alias in aliases if alias.asname} == set(lucid.__all__)
    assert source.with_name("py.typed").exists()


def test_every_public_member_is_documented_and_typed(make_brain):
    brain = make_brain()
    with brain.session() as session:
        for thing in (brain, session.agent, session):
            kind = type(thing)
            public = {name for name in dir(thing) if name[0] != "_"} - INTERNAL[kind.__name__]
            assert public - documented("library.md", "mcp.md") == set()
            for name in public & set(vars(kind)):
                member = getattr(kind, name)
                assert inspect.getdoc(member), name
                assert not callable(member) or "**" not in str(inspect.signature(member)), name


def python(code, *arguments):
    return subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).strip()


def test_importing_the_package_loads_none_of_it():
    assert python("import sys, lucid; print([m for m in sys.modules if 'lucid.' in m])") == "[]"


def test_an_agents_prompt_and_corrections_load_no_numpy(make_brain):
    code = """
import sys, lucid
brain = lucid.Brain.open(sys.argv[1])
brain.agent().context()
brain.agent().correct(brain.facts[0].id, "The kiln is electric.")
print("numpy" in sys.modules)
"""
    assert python(code, make_brain(MEMORY=["The kiln is gas."]).root) == "False"


def test_the_library_leaves_the_garbage_collector_alone(make_brain):
    code = """
import gc, sys
gc.disable = gc.enable = gc.freeze = gc.set_threshold = None  # a call would fail
import lucid
brain = lucid.Brain.open(sys.argv[1])
brain.add("The kiln is gas.")
brain.dream()
print(brain.agent().remember("Clay is damp.").status)
"""
    assert python(code, make_brain().root) == "saved"
