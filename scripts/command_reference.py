"""Write docs/commands.md from the command line itself: `python -m scripts.command_reference`."""

from pathlib import Path

import click

from lucid.cli.main import lucid

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
START = "| command | does | options |\n"


def rows(group, context):
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        below = click.Context(command, context, name)
        is_group = isinstance(command, click.Group)
        if not command.hidden and (not is_group or command.invoke_without_command):
            arguments = [
                p.make_metavar(below) for p in command.params if isinstance(p, click.Argument)
            ]
            usage = " ".join([below.command_path.removeprefix("lucid "), *arguments])
            options = (p for p in command.params if isinstance(p, click.Option) and not p.hidden)
            flags = " ".join(
                f"`{'/'.join([max(p.opts, key=len), *p.secondary_opts])}`" for p in options
            )
            does = " ".join(command.help.split("\n\n")[0].split())
            yield (
                "| "
                + " | ".join(c.replace("|", "\\|") for c in (f"`{usage}`", does, flags))
                + " |\n"
            )
        if is_group:
            yield from rows(command, below)


def page():
    before, _, rest = PAGE.read_text().partition(START)
    table = "".join(rows(lucid, click.Context(lucid, info_name="lucid")))
    return f"{before}{START}| --- | --- | --- |\n{table}{rest[rest.index(chr(10) * 2) + 1 :]}"


if __name__ == "__main__":
    PAGE.write_text(page())
