"""Draw docs/images/*.png from a fresh demo: python -m scripts.screenshots

It needs the `dev` extra, and the font DejaVu Sans Mono.
"""

import asyncio
import os
import tempfile
from pathlib import Path

import resvg_py

from lucid.brain import Brain
from tests.tui.person import at_the_workbench

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZE = (116, 28)
_PIXELS_WIDE = 1400
_MERGED = "Backups: restic runs nightly at 02:00 to the NAS, which has two 8 TB disks in a mirror."
# The keys that lead from one picture to the next.
SCENES = {
    "overview": [],
    "facts": ["1", "j", "j"],
    "merge": ["/", *"restic", "enter", "*", "&", "f7", *_MERGED],
    "skills": [*["escape"] * 4, "2", "G", "k"],
    "review": ["3", "/", *"voice", "enter", "escape"],
    "room": ["R", "enter"],
    "prompt": ["escape", "5", "l", "l", "l", "enter", *"run the market scan", "enter", "g"],
    "compare": ["=", *"assistant", "enter"],
    "history": ["escape", "4"],
}


async def draw():
    async with at_the_workbench(Brain.demo(), SIZE, view="Overview") as person:
        for name, keys in SCENES.items():
            await person.dreamt()
            for key in keys:
                await person.press(key)
            await person.dreamt()
            svg = person.app.export_screenshot().replace("Fira Code", "DejaVu Sans Mono")
            picture = resvg_py.svg_to_bytes(svg_string=svg, width=_PIXELS_WIDE)
            (IMAGES / f"{name}.png").write_bytes(bytes(picture))


def main():
    IMAGES.mkdir(exist_ok=True)
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    for name in [name for name in os.environ if name.startswith(("XDG_", "NO_COLOR", "GIT_"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = os.path.realpath(home)
        Path(home, ".gitconfig").write_text("[user]\nname = user\n")
        asyncio.run(draw())


if __name__ == "__main__":
    main()
