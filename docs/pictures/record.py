"""Records the manual's pictures from the running app.

Run `python docs/pictures/record.py [NAME…]`, with Chromium on PATH.
"""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))
from driving import Server, Visitor, chromium  # noqa: E402

WIDTH = 1080
PAGES = {
    "explore": "/",
    "compare": "/compare",
    "sensitivity": "/sensitivity?v=1&range=4,60&k=49",
    "workbench": "/learn?v=1&chapter=workbench&present=1",
    "exercise": "/learn?v=1&chapter=exercises&exercise_seed=7",
    "spread": "/compare?v=1&data=cells&methods=lle,lle&each=1&spread_2=1",
    "recognition": "/recognition?data=wine&judged=lle,lpp,lpp-supervised,pca&splits=10",
}
# Places on the Unroll slider. Each is set in turn, so a slow machine records the same frames.
UNROLL_STAGES = range(0, 201, 5)
FRAME_MS, FIRST_MS, LAST_MS = 80, 900, 2200


def shot(part, width=WIDTH):
    image = Image.open(io.BytesIO(part.screenshot())).convert("RGB")
    return image.resize((width, round(image.height * width / image.width)), Image.LANCZOS)


def unroll(visitor):
    views = visitor.open("/compare").page.locator(".lab-linked")
    frames = []
    for stage in UNROLL_STAGES:
        visitor.slider("Unroll").fill(str(stage))
        visitor.slider("Unroll").blur()
        visitor.page.locator(".lab-linked[aria-busy=false]").wait_for()
        frames.append(shot(views, 900))
    times = [FIRST_MS, *[FRAME_MS] * (len(frames) - 2), LAST_MS]
    frames[0].save(
        HERE / "unroll.webp",
        save_all=True,
        append_images=frames[1:],
        duration=times,
        quality=50,
        minimize_size=True,
    )


def spectra():
    """Made-up spectra with one peak, beside the sugar content that sets its height."""
    random = np.random.default_rng(0)
    sugar, wavelengths = random.uniform(5, 15, 120), np.arange(900, 1100, 5)
    peak = np.exp(-(((wavelengths - random.normal(980, 6, (120, 1))) / 30) ** 2))
    table = pd.DataFrame(sugar[:, None] / 20 * peak, columns=[f"{one} nm" for one in wavelengths])
    table.insert(0, "Sugar", sugar)
    return table.round(4).to_csv(index=False).encode()


def record(name, visitor):
    if name == "unroll":
        return unroll(visitor)
    if name == "data":
        visitor.open("/data").upload("spectra.csv", spectra())
    elif name == "selection":
        visitor.open("/?v=1&data=wine&method=lpp")
        visitor.page.locator(".lab-legend button").first.click()
        visitor.settle()
    else:
        visitor.open(PAGES[name])
    visitor.page.mouse.move(0, 0)
    return shot(visitor.page).save(HERE / f"{name}.webp", quality=75)


if __name__ == "__main__":
    with Server() as server, chromium() as browser:
        for name in sys.argv[1:] or [*PAGES, "data", "selection", "unroll"]:
            visitor = Visitor(browser, server.url)
            record(name, visitor)
            visitor.context.close()
