"""The preview is what the real agent sends. `python -m scripts.previews` has more layouts."""

import pytest

from scripts.previews.agents import AGENTS
from scripts.previews.comparison import compare

LAYOUTS = [
    pytest.param(agent, layout, id=f"{name}: {layout.name}")
    for name, agent in AGENTS.items()
    for layout in agent.layouts
    if layout.in_ci
]


@pytest.mark.parametrize(("agent", "layout"), LAYOUTS)
def test_the_preview_is_what_the_real_agent_sends(agent, layout, tmp_path):
    if not agent.is_installed():
        pytest.skip(f"set LUCID_TEST_AGENTS_PATH to test against the real {agent.command[0]}")
    result = compare(agent, layout, tmp_path.resolve() / "home")
    assert result.sent
    assert result.previewed == result.sent
