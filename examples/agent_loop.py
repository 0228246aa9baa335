import json
import os
import sys
from urllib.request import Request, urlopen

from lucid import Brain

URL = os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions"
KEY = os.environ.get("OPENAI_API_KEY", "")
HEADERS = {"Content-Type": "application/json", "Authorization": f"Bearer {KEY}"}
QUERY = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
RECALL = {"name": "recall", "description": "Search long-term memory.", "parameters": QUERY}
ASK = {"model": os.environ["OPENAI_MODEL"], "tools": [{"type": "function", "function": RECALL}]}


def complete(messages):
    request = Request(URL, json.dumps({**ASK, "messages": messages}).encode(), HEADERS)
    return json.load(urlopen(request, timeout=300))["choices"][0]["message"]


with Brain.open().session(harness="default") as s:
    for line in sys.stdin:
        s.user(line.strip())
        s.assistant(reply := complete(s.messages()))
        while calls := reply.get("tool_calls"):
            for call in calls:
                query = json.loads(call["function"]["arguments"])["query"]
                s.tool([fact.statement for fact in s.agent.recall(query)], call["id"])
            s.assistant(reply := complete(s.messages()))
        print(reply["content"], flush=True)
