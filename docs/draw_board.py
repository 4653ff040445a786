"""Make docs/board.png from an invented project: python -m docs.draw_board [FOLDER]

With a folder, it writes every view there instead: light, dark and at phone width.
"""

import sys
import tempfile
from pathlib import Path

from tests.web.browsing import chromium, open_page, serving
from tests.web.sample import sample_project

PICTURE = Path(__file__).with_name("board.png")
VIEWS = ["sprint", "graph", "roadmap", "debt", "decisions", "matrix", "closed", "trace", "search&item=refund"]
VIEWS += ["task&item=T5@3", "task&item=T2@3"]
LOOKS = {"light": ("light", 1280, 800), "dark": ("dark", 1280, 800), "phone": ("light", 390, 800)}


def draw(browser, url, view, look, path):
    scheme, width, height = LOOKS[look]
    page = open_page(browser, f"{url}&view={view}", color_scheme=scheme, viewport={"width": width, "height": height})
    page.screenshot(path=path)
    page.context.close()


def main(folder=None):
    with tempfile.TemporaryDirectory() as scratch, serving(sample_project(scratch)) as server, chromium() as browser:
        if folder is None:
            draw(browser, server.url, "sprint", "light", PICTURE)
            return
        for look in LOOKS:
            for number, view in enumerate(VIEWS):
                draw(browser, server.url, view, look, Path(folder, f"{look}-{number:02}-{view.split('&')[0]}.png"))


if __name__ == "__main__":
    main(*sys.argv[1:])
