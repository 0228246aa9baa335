import pytest

from lucid.write.policy import Intent
from tests.support import texts, write_skill


def conflicts(brain):
    return [proposal for proposal in brain.dream() if proposal.title.endswith("against a fact")]


@pytest.mark.parametrize(
    ("fact", "line"),
    [
        ("The API is at 127.0.0.1:8080", "The API is at 127.0.0.1:9100"),
        ("The dev server listens on port 3000.", "The dev server listens on port 5173."),
        ("Output files are written to /srv/out", "Output files are written to /tmp/frames"),
        ("Nightly photo backups keep 30 copies.", "Nightly database backups keep 7 copies."),
        ("Uploads retry after 5 failed minutes.", "Uploads never retry after 9 failed minutes."),
        ("The nightly backup runs on box1.", "The nightly backup runs on box2."),
        ("The request timeout limit is 30s.", "```\nThe request timeout limit is 60s.\n```"),
        ("Request timeout limit: 30s", "- Request timeout limit: 5s\n- Request timeout limit: 9s"),
    ],
)
def test_another_number_or_path_alone_is_no_conflict(make_brain, fact, line):
    brain = make_brain(MEMORY=[fact])
    write_skill(brain.root, "render", body=line)
    assert conflicts(brain) == []


@pytest.mark.parametrize(
    ("fact", "line", "mended"),
    [
        ("Likes tea. Refunds need approval over $50.", "Refunds need approval over $80.", "$80."),
        ("Grafana listens on port 3000", "2. **Grafana** listens on port `3001`.", "port 3001"),
    ],
)
def test_one_sentence_with_two_values_is_shown_and_can_be_mended(make_brain, fact, line, mended):
    brain = make_brain(MEMORY=[fact])
    write_skill(brain.root, "grafana", body=line)
    (conflict,) = conflicts(brain)
    assert conflict.suggested is None and not conflict.sure
    brain.writer.write(conflict.choices[1].change, Intent("accept"))
    assert texts(brain)[0].endswith(mended)
    assert conflicts(brain) == []
