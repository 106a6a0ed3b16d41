import base64
import io

import numpy as np
from PIL import Image, ImageColor

from manifold_core.analysis.sweep import sweep
from manifold_core.data.builtin import builtin
from manifold_core.pipeline import prepare
from manifold_core.ui.figures import theme
from manifold_core.ui.figures.sweep.frames import pictures
from manifold_core.ui.figures.sweep.small_multiples import small_multiples


def test_each_frame_has_its_points_where_they_belong_in_their_classes_colours():
    prepared = prepare(builtin("clusters", 200))
    swept = sweep(prepared, ["lle"], [8, 10])
    images = small_multiples(prepared, swept, [8, 10], None)["layout"]["images"]
    assert [image["xref"] for image in images] == ["x", "x2"]

    placed = images[1]
    image = np.array(Image.open(io.BytesIO(base64.b64decode(placed["source"].split(",")[1]))))
    across, up = pictures(swept.tracks[0])[1].T
    columns = np.round((across - placed["x"]) / placed["sizex"] * len(image)).astype(int)
    rows = np.round((placed["y"] - up) / placed["sizey"] * len(image)).astype(int)
    classes = np.unique(prepared.dataset.labels, return_inverse=True)[1]
    expected = [ImageColor.getcolor(theme.CLASSES[one], "RGBA") for one in classes]
    np.testing.assert_array_equal(image[rows, columns], expected)
    assert (image[..., 3] == 0).mean() > 0.8
