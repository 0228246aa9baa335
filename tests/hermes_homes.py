"""Hermes homes for tests, and the real Hermes asked about many of them in one process."""

import json

from lucid.brain import Brain
from tests.support import hermes, write_store


def hermes_home(root, config="model: none\n", **stores):
    (root / "memories").mkdir(parents=True, exist_ok=True)
    (root / "config.yaml").write_text(config)
    for store, facts in stores.items():
        write_store(root, store, facts)
    return Brain.init(root)


def in_each_home(python, scratch, homes, code):
    """The value of `result` after `code` has run in the real Hermes, for each home."""
    loop = f"""
import json, os
results = []
for home in {list(map(str, homes))!r}:
    os.environ["HERMES_HOME"] = home
    exec({code!r})
    results.append(result)
print(json.dumps(results))
"""
    return json.loads(hermes(python, scratch, loop).splitlines()[-1])
