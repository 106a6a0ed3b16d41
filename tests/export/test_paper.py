import base64
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor

from manifold_core import load
from manifold_core.data.builtin import builtin
from manifold_core.data.prepare import Preparation
from manifold_core.errors import SettingError
from manifold_core.export.notebook import show
from manifold_core.export.paper import drawn
from manifold_core.export.paper.style import Style
from manifold_core.export.paper.text import width_of, wrapped
from manifold_core.export.view import view_figure
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.ui.figures import captions, scene, theme
from manifold_core.ui.figures.placed import add_placed

SVG = "{http://www.w3.org/2000/svg}"
BARE = Style(width=80, input=False, spectra=False, caption=False)


def svg(content, style):
    return ElementTree.fromstring(drawn(content, style, "svg").content)


def texts(root):
    return [node.text for node in root.iter(f"{SVG}text")]


def marks(root, count):
    """The marks of the first scatter that has `count` of them."""
    groups = [g for g in root.iter(f"{SVG}g") if g.get("id", "").startswith("PathCollection")]
    return next(found for g in groups if len(found := [*g.iter(f"{SVG}use")]) == count)


def test_the_key_is_whole_and_users_text_stays_text():
    odd = ["$x^2$", r"$\broken{$", "_first", "</svg>&amp;", "bell\a", "a long name " * 12]
    names = np.array([*odd, *(f"person {n}" for n in range(34))], dtype=object)
    data = builtin("clusters", 200, noise=0.25, seed=7)
    data = replace(data, name="$a$.csv", labels=names[np.arange(200) % 40], label_name="<i>who")
    content = show(data, [Settings("lle", 4), "lpp"]).content
    assert len(content.results["panel-1"].estimator.added_edges_)
    words = texts(svg(content, Style()))
    expected = {*odd[:4], "bell", *names[6:], "<i>who", "LPP's plane", "Edge added by repair"}
    assert expected <= set(words)
    assert words.count("Eigenvalue") == 2
    line = " ".join(words)
    assert "$a$.csv: 200 samples of 3 features, noise 0.25, seed 7." in line
    assert "(b) LLE with n_neighbors=4, n_components=2, reg=0.001" in line


def test_marks_stand_at_their_coordinates_in_their_colours():
    data = builtin("wine")
    views = show(data, "lpp")
    dots = marks(svg(views.content, replace(BARE, opacity=0.4)), 178)
    places = np.array([[float(dot.get("x")), -float(dot.get("y"))] for dot in dots])
    for axis in 0, 1:
        assert np.corrcoef(places[:, axis], views.results[0].coordinates[:, axis])[0, 1] > 0.99999
    styles = [f"fill: {theme.CLASSES[label - 1]}; fill-opacity: 0.4" for label in data.labels]
    assert [dot.get("style") for dot in dots] == styles

    chosen = marks(svg(replace(views.content, selected=np.arange(100, 110)), BARE), 10)
    assert [dot.get("x") for dot in chosen] == [dot.get("x") for dot in dots[100:110]]


def test_unselected_points_keep_a_faint_colour_of_the_scale():
    content = show(builtin("s-curve", 60), "pca").content
    full = [dot.get("style") for dot in marks(svg(content, BARE), 60)]
    faint = marks(svg(replace(content, selected=np.arange(10)), BARE), 50)
    assert [dot.get("style") for dot in faint] == [f"{one}; fill-opacity: 0.3" for one in full[10:]]


def test_a_caption_says_what_the_picture_cannot():
    assert "gaps between them have no scale" in show(
        builtin("clusters", 150), "lle"
    ).content.caption(BARE)
    assert "gaps" not in show(builtin("s-curve", 150), "lle").content.caption(BARE)
    wine = builtin("wine")
    logged, plain = (prepare(wine, Preparation(log=log)) for log in (True, False))
    assert "raw values" in captions.colour(logged, "alcohol")
    assert "raw" not in captions.colour(plain, "alcohol") + captions.colour(logged, wine.label_name)


def test_size_resolution_and_mark_size_are_as_chosen():
    content = show(builtin("wine"), "pca").content
    style = replace(BARE, width=101.6, height=76.2, dpi=150)

    def blue(mark_size):
        image = Image.open(
            io.BytesIO(drawn(content, replace(style, mark_size=mark_size), "png").content)
        )
        assert image.size == (600, 450)
        assert "Preparation: standardised." in image.text["Description"]
        return (np.array(image.convert("RGB")) == ImageColor.getrgb(theme.BLUE)).all(axis=2).sum()

    assert blue(6) > 3 * blue(2) > 0
    pdf = drawn(content, style, "pdf").content
    box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", pdf).groups()
    assert [*map(float, box)] == pytest.approx([288, 216])
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_each_image_is_the_sample_that_is_ringed():
    data = builtin("turning-shape", 150)
    root = svg(show(data, "eigenmaps").content, replace(BARE, width=120))
    dots = [(dot.get("x"), dot.get("y")) for dot in marks(root, 150)]
    rings = [use for use in root.iter(f"{SVG}use") if "fill-opacity: 0;" in use.get("style", "")]
    side = len(data.images)
    links = [node.get("{http://www.w3.org/1999/xlink}href") for node in root.iter(f"{SVG}image")]
    images = [Image.open(io.BytesIO(base64.b64decode(link.partition(",")[2]))) for link in links]
    images = [np.array(image.convert("L")) for image in images if image.size == (side, side)]
    assert len(images) == len(rings) > 10
    for image, ring in zip(images, rings, strict=True):
        row = dots.index((ring.get("x"), ring.get("y")))
        assert np.corrcoef(image.ravel(), data.X[row])[0, 1] > 0.999


@pytest.mark.parametrize(
    ("style", "kind", "cause"),
    [
        ({"width": 5}, "pdf", "width must be between"),
        ({"opacity": float("nan")}, "pdf", "opacity must be between"),
        ({"height": 20}, "pdf", r"height of \d+ mm"),
        ({"width": 500, "dpi": 1200}, "png", "million pixels"),
        ({}, "jpg", "pdf, svg, png"),
    ],
)
def test_what_cannot_be_drawn_is_refused_and_writes_nothing(style, kind, cause, tmp_path):
    with pytest.raises(SettingError, match=cause):
        show(builtin("wine"), "pca").save(tmp_path / f"figure.{kind}", **style)
    assert not [*tmp_path.iterdir()]


def test_a_character_that_no_font_has_is_reported():
    unknown = "\U00017000"
    content = show(replace(builtin("wine"), name=unknown), "pca").content
    (note,) = drawn(content, replace(BARE, caption=True), "pdf").notes
    assert unknown in note


def test_wrapping_loses_nothing_and_keeps_within_the_width():
    text = "Short words, " * 9 + "W" * 90
    lines = wrapped(text, 120, 7).split("\n")
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(width_of(line, 7) for line in lines) <= 120


def test_a_caption_holds_only_what_is_in_force():
    said = captions.method(Settings("lpp", weight="binary", radius=2.0, metric="cosine"))
    assert all(part in said for part in ("weight=binary", "radius=2.0", "metric=cosine"))
    assert not any(part in said for part in ("t_scale", "n_neighbors", "reg"))
    prepared = prepare(builtin("wine"), Preparation(log=True, pca=4), sample=100)
    assert captions.preparation(prepared) == "Preparation: log(1+x), PCA to 4 components."
    assert "sample of 100 rows" in captions.fit(embed(prepared, Settings()))


def test_an_unknown_colour_is_an_error():
    result = embed(prepare(builtin("wine")), Settings("pca"))
    with pytest.raises(SettingError, match='no colour "alcohl"'):
        view_figure(result, "alcohl")


def test_far_points_further_rows_and_failed_panels_are_drawn_and_named():
    data = builtin("s-curve", 200)
    data.X[0] = 1e5
    content = show(data, "pca").content
    add_placed(
        content.panels[1], content.results["panel-1"].coordinates[5:8], builtin("s-curve", 20)
    )
    failed = scene.failed_panel("panel-2", "LTSA", "No solution.")
    content = replace(content, panels=[*content.panels, failed], selected=np.array([3]))
    words = texts(svg(content, Style(graph=True)))
    assert {"Far point", "Further rows", "No solution.", "(c) LTSA"} <= set(words)
    assert "1 far point is drawn at the edge" in " ".join(words)


def test_the_frey_faces_give_the_classic_figure(shared_data, tmp_path):
    views = show(load(shared_data / "frey_rawface.mat"), "lle")
    views.save(tmp_path / "faces.pdf", input=False, spectra=False)
    upright_faces = re.findall(rb"/Width 20\s+/Height 28", (tmp_path / "faces.pdf").read_bytes())
    assert len(upright_faces) > 40
