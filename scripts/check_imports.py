"""Check that `lucid import` reads what the services' own SDKs read.

    python -m scripts.check_imports --zep PYTHON... --hindsight PYTHON URL

Each PYTHON has the SDK. Zep's is pointed at the tests' loopback mock. The URL is of a Hindsight
server for tests, where two banks are made, filled and deleted again.
"""

import argparse
import json
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

from lucid.brain import Brain
from tests.exchange.memory_server import edge, serving

ZEP = """
import json, sys, zep_cloud
from zep_cloud.client import Zep
url = sys.argv[1]
if zep_cloud.__version__.startswith("3."):
    url += "/api/v2"
    client, pages = Zep(api_key="none", base_url=url), []
    assert "one" in [user.user_id for user in client.user.list_ordered(page_number=1).users]
    after = {}
    while edges := client.graph.edge.get_by_user_id("one", limit=100, **after):
        pages.append([each.model_dump() for each in edges])
        after = {"uuid_cursor": edges[-1].uuid_}
    edges = sum(pages, [])
else:
    url += "/api/v4"
    client = Zep(api_key="none", base_url=url)
    [graph] = [user.graph_uuid for user in client.user.list() if user.user_id == "one"]
    pages = [page.response.model_dump() for page in client.graph.edge.list(graph).iter_pages()]
    edges = [each for page in pages for each in page["items"]]
true = [each["fact"] for each in edges if not (each.get("invalid_at") or each.get("expired_at"))]
print(json.dumps({"url": url, "pages": pages, "true": true}))
"""

HINDSIGHT = """
import asyncio, json, os, sys, time
from hindsight_client import Hindsight
from hindsight_client_api.models import UpdateMemoryRequest
url, bank, step = sys.argv[1:]
client = Hindsight(base_url=url, api_key=os.environ.get("HINDSIGHT_API_KEY"))
if step == "delete":
    client.delete_bank(bank), client.delete_bank(bank + "-other")
    sys.exit(client.close())
client.retain(bank + "-other", "The ladder of the other bank is short.")
shelves = [f"Shelf {number} holds {number + 2} jars." for number in range(230)]
client.retain_batch(bank, [{"content": s, "timestamp": "2026-03-04T10:00:00Z"} for s in shelves])
client.create_directive(bank, name="Jars", content="Never stack the jars.")
wrong = client.list_memories(bank, type="world").items[0]
update = client.memory.update_memory(bank, wrong.id, UpdateMemoryRequest(state="invalidated"))
asyncio.get_event_loop().run_until_complete(update)
total = None
while total != (total := client.list_memories(bank, limit=1).total):
    time.sleep(15)  # the server adds observations for a while
pages = [client.list_memories(bank, offset=at) for at in range(0, total, 100)]
true = [item.text for page in pages for item in page.items] + ["Never stack the jars."]
pages.append(client.list_directives(bank))
pages = [page.model_dump(mode="json") for page in pages]
print(json.dumps({"url": url, "pages": pages, "true": true}))
client.close()
"""


def run(python, code, *arguments):
    command = [python, "-c", code, *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


@contextmanager
def new_brain():
    with tempfile.TemporaryDirectory() as folder:
        yield Brain.init(Path(folder) / "brain")


def compare(service, user, read):
    """Import from the server, and from the pages that the SDK saved. Both must match the SDK."""
    expected = {" ".join(text.split()) for text in read["true"]}
    for way in ("server", "saved pages"):
        with new_brain() as brain:
            file = brain.root.with_name("pages.json")
            file.write_text("\n".join(map(json.dumps, read["pages"])))
            source, options = file, {}
            if way == "server":
                source, options = read["url"], {"service": service, "user": user}
            brain.exchange.import_from(source, **options)
            found = {" ".join(fact.text.split()) for fact in brain.facts}
            if found != expected or brain.exchange.import_from(source, **options)[0].change:
                raise SystemExit(f"{service}, {way}: differs in {sorted(found ^ expected)[:5]}")
            print(f"{service} at {read['url']}, {way}: the same {len(found)} facts as the SDK")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--zep", nargs="+", default=[], metavar="PYTHON")
    parser.add_argument("--hindsight", nargs=2, metavar=("PYTHON", "URL"))
    options = parser.parse_args()
    edges = [edge(n, invalid_at=None if n % 7 else "2026-05-01T00:00:00Z") for n in range(230)]
    for python in options.zep:
        with serving(other=[edge(999)], one=edges) as server:
            compare("zep", "one", json.loads(run(python, ZEP, server.url)))
    if options.hindsight:
        python, url = options.hindsight
        bank = f"lucid-{uuid.uuid4().hex[:8]}"
        try:
            compare("hindsight", bank, json.loads(run(python, HINDSIGHT, url, bank, "fill")))
        finally:
            run(python, HINDSIGHT, url, bank, "delete")


if __name__ == "__main__":
    main()
