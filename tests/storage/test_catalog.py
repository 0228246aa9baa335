import shutil
import time

from lucid.storage import skill_catalog
from tests.support import write_skill


def test_a_long_lived_brain_sees_each_change_to_its_skills(make_brain, monkeypatch):
    brain = make_brain()
    write_skill(brain.root, "shop/pack", "Pack a pot")
    (brain.root / "skills/home/heat").mkdir(parents=True)
    monkeypatch.setattr(skill_catalog, "_SETTLED_SECONDS", 0.02)

    def listed():
        found = {skill.name: skill.description for skill in brain.skills}
        time.sleep(0.05)
        assert brain.skills is brain.skills  # and from here on only file times are looked at
        return found

    assert listed() == {"pack": "Pack a pot"}
    write_skill(brain.root, "home/heat", "Heat it")
    assert listed() == {"heat": "Heat it", "pack": "Pack a pot"}
    write_skill(brain.root, "shop/pack", "Pack a jug")
    assert listed()["pack"] == "Pack a jug"
    shutil.rmtree(brain.root / "skills/shop")
    assert listed() == {"heat": "Heat it"}
