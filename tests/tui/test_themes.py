import pytest
from textual.color import Color

from lucid.tui.themes import FILLS, load_palette, theme_names


def luminance(colour):
    parts = (
        v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4
        for v in Color.parse(colour).normalized
    )
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), parts, strict=True))


def contrast(*colours):
    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


@pytest.mark.parametrize("name", ["contrast", "day", "ember", "moss", "night"])
def test_every_colour_of_a_bundled_theme_can_be_read(name):
    assert name in theme_names()
    palette = load_palette(name)
    for colour in (getattr(palette, role) for role in ("foreground", *FILLS)):
        assert contrast(colour, palette.background) >= (7 if name == "contrast" else 4.5)
        assert contrast(colour, palette.selection) >= 3
