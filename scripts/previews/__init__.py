"""Holds each preview to the request that the real agent sends to a mock of its API on loopback.

    LUCID_TEST_AGENTS_PATH=FOLDERS python -m scripts.previews [AGENT...] [--layout NAME]
    LUCID_TEST_AGENTS_PATH=FOLDERS python -m scripts.previews [AGENT...] --project FOLDER...

`comparison.py` runs a layout. Each other module is one agent, with its layouts.
"""
