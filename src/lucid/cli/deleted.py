"""Prints what `lucid search --deleted` finds."""

import click

from lucid.brain import Brain
from lucid.cli.output import fact_json, print_json, say


def print_deleted(brain: Brain, text: str, limit: int, as_json: bool) -> None:
    """Print the wordings that are gone, each with when it went and who took it away."""
    from lucid.changes.display import shown, shown_fact

    hits, locator = brain.history.search_deleted(text, limit), brain.locator()
    if as_json:
        print_json(
            [
                fact_json(hit.fact, locator)
                | {"line": None, "deleted": hit.date, "by": hit.author, "commit": hit.rev or None}
                | {"now": hit.now and fact_json(hit.now, locator)}
                for hit in hits
            ]
        )
        return
    for hit in hits:
        deed, store = "reworded" if hit.now else "deleted", brain.settings.stores[hit.fact.store]
        where = f"in {hit.rev[:8]}" if hit.rev else "not committed"
        about = shown(f"{store.label}  {deed} {hit.date[:10]} by {hit.author}, {where}")
        click.echo(f"{hit.fact.id}  {click.style(about, dim=True)}")
        click.echo("  " + shown_fact(hit.fact).replace("\n", "\n  "))
    if not hits:
        say("Nothing that was deleted has all those words")
    elif any(hit.rev for hit in hits):
        say("`lucid revert COMMIT --fact ID` brings one back")
