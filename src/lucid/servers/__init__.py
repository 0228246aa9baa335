"""The ways in which a running agent reaches a brain from another process.

- `mcp_tools.py` offers an `Agent`'s methods as MCP tools.
- `pages.py` cuts their long replies into pages.
- `mcp_http.py` serves those over HTTP, and checks each request's origin, host and token.
- `tokens.py` issues, checks and revokes those tokens.
- `hook.py` answers an agent's hook events.
"""
