"""What an agent may read and write: the rules behind sessions, hooks and the MCP tools.

- `api.py` holds `Agent`, whose methods are the tools: recall, remember, correct and so on.
- `facts.py` and `skills.py` turn an agent's request into a change.
- `hook_context.py` builds what a hook sends at a session's start and with each prompt.
- `limits.py` bounds a request's size, and says which private store the agent may have seen.
- `near_facts.py` finds the facts that a new one may repeat or contradict.
- `plans.py` shows an agent what is open in Review, and takes its plan for tidying.
- `policy.py` decides whether a change is written, waits in Review or is refused.
"""
