"""Runs `lucid index`, which does at once the work that searches would do little by little."""

from lucid.model import LucidError
from lucid.search.engine import Indexed, SearchEngine
from lucid.search.model_files import model_missing
from lucid.search.temporal import subject_of
from lucid.search.vector_cache import MAX_RECORDS
from lucid.search.vector_index import embed_in_steps, has_meaning
from lucid.workspace.loader import Workspace


def update_index(workspace: Workspace, rebuild: bool = False) -> Indexed:
    """Update the shared index or, if the brain has none, embed its plain facts on this machine.

    Raise LucidError if the model is missing, or the server fails.
    """
    if workspace.settings.shared_index:
        from lucid.shared_index.update import update

        return update(workspace, rebuild)
    if rebuild:
        raise LucidError("there is no shared index to rebuild: lucid.toml has no [index]")
    embedder = SearchEngine(workspace.root).embedder()
    if embedder is None:
        raise LucidError(model_missing())
    snapshot = workspace.load()
    facts = [fact for fact in snapshot.facts if not snapshot.is_private(fact)]
    subjects = list(filter(has_meaning, map(subject_of, facts)))
    if len(subjects) > MAX_RECORDS:
        raise LucidError(
            f"a machine keeps the vectors of {MAX_RECORDS:,} facts, and this brain has "
            f"{len(subjects):,}: name a shared index under [index] in lucid.toml"
        )
    known = embedder.cached(subjects)
    new = [subject for subject in subjects if subject not in known]
    embed_in_steps(new, lambda step: embedder.embed(new[step]))
    return Indexed(None, len(facts), len(new))
