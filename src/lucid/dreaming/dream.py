"""Runs every detector over the evidence."""

from lucid.dreaming.evidence import Evidence
from lucid.model import Proposal


def dream(evidence: Evidence) -> list[Proposal]:
    """All open proposals, surest and most useful first."""
    return []
