"""Reads themes, which are TOML files of a few named colours, and makes styles of them."""

from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from rich.theme import Theme as Styles
from textual.color import Color, ColorParseError
from textual.theme import BUILTIN_THEMES, Theme

from lucid.model import LucidError
from lucid.storage.folder import signature
from lucid.storage.toml import checked, read_toml
from lucid.storage.user import bundled, config_folder
from lucid.tui.jobs import explained

DEFAULT = "night"
FILLS = ("primary", "accent", "good", "warning", "bad", "muted")  # for the parts of a bar


@dataclass(frozen=True)
class Palette:
    name: str
    dark: bool
    background: str
    selection: str
    foreground: str
    muted: str
    primary: str
    accent: str
    good: str
    warning: str
    bad: str


_COLOURS = [field.name for field in fields(Palette) if field.name not in ("name", "dark")]


def theme_names() -> list[str]:
    files = (*bundled("themes").glob("*.toml"), *(config_folder() / "themes").glob("*.toml"))
    return sorted({file.stem for file in files})


def _own_file(name: str) -> Path:
    return config_folder() / "themes" / f"{name}.toml"


def edition(name: str) -> str:
    """Return a value that changes whenever the person saves their own theme of that name."""
    with suppress(OSError):
        return signature(_own_file(name).stat())
    return ""


def load_palette(name: str, own: bool = True) -> Palette:
    """Return the person's theme of that name, else Lucid's. Missing colours are the default's."""
    file = _own_file(name)
    file = file if own and file.exists() else bundled("themes") / file.name
    try:
        table = _read(file.read_bytes())
    except (LucidError, OSError) as error:
        raise LucidError(f"theme {file.name}: {explained(error)}") from None
    if len(table) <= len(_COLOURS):
        base = bundled("themes") / f"{DEFAULT if table.get('dark', True) else 'day'}.toml"
        table = _read(base.read_bytes()) | table
    return Palette(name, **table)  # type: ignore[arg-type]


def summary(name: str) -> str:
    try:
        return "dark" if load_palette(name).dark else "light"
    except LucidError as error:
        return str(error)


def _read(data: bytes) -> dict[str, str | bool]:
    table = checked(read_toml(data, "it"), {"dark": bool, **dict.fromkeys(_COLOURS, str)})
    for key in table.keys() - {"dark"}:
        try:
            table[key] = Color.parse(table[key].strip().lower()).hex6
        except (ColorParseError, ValueError):
            raise LucidError(f'{key} must be a colour such as "#a99bff"') from None
    return table


def widget_theme(palette: Palette | None) -> Theme:
    """Return the theme of Textual's own widgets. With no palette, it has no colours."""
    if palette is None:
        plain = "ansi_default"
        variables = dict.fromkeys(
            ("ansi-background", "ansi-foreground", "muted", "selection"), plain
        )
        return replace(
            BUILTIN_THEMES["ansi-dark"],
            name="plain",
            variables=BUILTIN_THEMES["ansi-dark"].variables | variables,
        )
    return Theme(
        f"lucid-{abs(hash(palette))}",  # an edited file is a new theme
        palette.primary,
        foreground=palette.foreground,
        background=palette.background,
        surface=palette.background,
        dark=palette.dark,
        variables={"muted": palette.muted, "selection": palette.selection},
    )


# Each style's attributes with no colour to help, and its definition in a palette's colours.
_STYLES = {
    "base": ("none", "{foreground} on {background}"),
    "muted": ("dim", "{muted}"),
    "primary": ("none", "{primary}"),
    "accent": ("none", "{accent}"),
    "good": ("none", "{good}"),
    "warning": ("bold", "{warning}"),
    "bad": ("bold", "{bad}"),
    "title": ("bold", "bold {primary}"),
    "key": ("bold", "bold {accent}"),
    "chosen": ("bold reverse", "bold {background} on {primary}"),
    "cursor": ("reverse", "on {selection}"),
    "frame": ("dim", "{frame}"),
    "frame.active": ("none", "{primary}"),
    "added": ("none", "{good}"),
    "added.word": ("bold reverse", "bold {good} on {added}"),
    "removed": ("none", "{bad}"),
    "removed.word": ("bold reverse", "bold {bad} on {removed}"),
    "lost": ("bold reverse underline", "bold {background} on {warning}"),
    "evidence": ("underline", "underline"),
    **{f"markdown.h{level}": ("bold", "bold {primary}") for level in range(1, 7)},
    **dict.fromkeys(("markdown.code", "markdown.link_url"), ("none", "{accent}")),
    **dict.fromkeys(("markdown.item.bullet", "markdown.item.number"), ("bold", "{primary}")),
    **dict.fromkeys(("markdown.block_quote", "markdown.hr"), ("dim", "{muted}")),
    **dict.fromkeys(("markdown.link", "markdown.list"), ("none", "{foreground}")),
    "markdown.table.border": ("dim", "{frame}"),
    "markdown.table.header": ("bold", "bold {primary}"),
}


def text_styles(palette: Palette | None) -> Styles:
    """Return the named styles that all of Lucid's own drawing uses."""
    if palette is None:
        return Styles({name: plain for name, (plain, _) in _STYLES.items()})

    def tint(colour: str, share: float) -> str:
        return Color.parse(palette.background).blend(Color.parse(colour), share).hex6

    colours = asdict(palette) | {
        "frame": tint(palette.muted, 0.55),
        "added": tint(palette.good, 0.2),
        "removed": tint(palette.bad, 0.2),
    }
    return Styles({name: style.format(**colours) for name, (_, style) in _STYLES.items()})
