import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lucid.harnesses.hermes.home_folder import read_config
from lucid.storage.yaml_text import load_yaml
from tests.hermes_homes import hermes_home
from tests.support import write_skill

HOSTILE = {
    "aliases": "k0: &k0 [a, b]\n"
    + "".join(f"k{n}: &k{n} [*k{n - 1}, *k{n - 1}]\n" for n in range(1, 60)),
    "merges": "k0: &k0 {a: b}\n"
    + "".join(f"k{n}: &k{n} {{<<: [*k{n - 1}, *k{n - 1}]}}\n" for n in range(1, 60)),
    "long scalar": f"k: &k {'x' * 5000}\nl: [{'*k, ' * 5000}]\n",
    "cycle": "k: &k [*k]\n",
    "flow depth": f"k: {'[' * 100_000}{']' * 100_000}\n",
    "block depth": f"k:\n{'- ' * 100_000}x\n",
}
values = st.recursive(
    st.none() | st.integers() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=8,
)


@given(values)
def test_ordinary_aliases_load(value):
    document = {"first": value, "again": value}
    assert load_yaml(yaml.safe_dump(document)) == document


@pytest.mark.parametrize("shape", HOSTILE)
def test_yaml_that_would_blow_up_is_named_wherever_it_is_read(tmp_path, shape):
    brain = hermes_home(tmp_path / "home")
    text = f"---\nname: big\ndescription: Large\n{HOSTILE[shape]}---\nSteps.\n"
    write_skill(brain.root, "big").write_text(text)
    (problem,) = brain.skills[0].problems
    assert "aliases" in problem or "nest" in problem
    assert "big: Large" in brain.preview("hermes").text
    assert brain.exchange.export_skills(tmp_path / "out").items == ["big"]
    assert (tmp_path / "out/big/SKILL.md").stat().st_size < 2 * len(text)
    (brain.root / "config.yaml").write_text(HOSTILE[shape])
    assert problem.rpartition(": ")[2] in read_config(brain.root).problem
