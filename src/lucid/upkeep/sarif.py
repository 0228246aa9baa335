"""Findings as SARIF 2.1.0, which code hosts and editors show beside the lines."""

import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lucid.harnesses.base import Finding

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_TOP = "SRCROOT"


def sarif_log(findings: Sequence[Finding], top: Path) -> dict[str, Any]:
    """Return a log of one run. Files below `top`, the repository's folder, are named from it."""
    codes = sorted({finding.code for finding in findings})
    rules = [{"id": code} for code in codes]
    run = {
        "tool": {"driver": {"name": "Lucid", "version": version("lucid-brain"), "rules": rules}},
        "originalUriBaseIds": {_TOP: {"uri": top.as_uri().removesuffix("/") + "/"}},
        "results": [
            {
                "ruleId": finding.code,
                "ruleIndex": codes.index(finding.code),
                "level": "error" if finding.harms else "note",
                "message": {"text": _plain(f"{finding.message.rstrip('.')}. {finding.fix}")},
                "locations": [_location(finding.file, finding.line, top)] if finding.file else [],
            }
            for finding in findings
        ],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _plain(text: str) -> str:
    """Return a message in which SARIF finds no link and no placeholder."""
    escapes = str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})
    return text.strip().translate(escapes)


def _location(file: Path, line: int | None, top: Path) -> dict[str, Any]:
    artifact = {"uri": file.as_uri()}
    if file.is_relative_to(top):
        artifact = {"uri": quote(os.fsencode(file.relative_to(top).as_posix())), "uriBaseId": _TOP}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line or 1}}}
