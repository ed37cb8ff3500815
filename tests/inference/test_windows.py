import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.inference import windows
from edge.models.manifest import Input

INPUT = Input("pixels", [0, 0, 0], [1, 1, 1], width=48, height=64, padding=7)


@given(st.integers(60, 170), st.integers(60, 170), st.integers(4, 90), st.integers(4, 90))
def test_each_input_pixel_shows_the_place_that_to_picture_names(x, y, width, height):
    rows, columns = np.mgrid[:256, :256]
    pixels = np.dstack([rows * 0, rows, columns]).astype(np.uint8)  # red says x, green says y
    window = windows.around(
        np.array([[x - width / 2, y - height / 2, x + width / 2, y + height / 2]]), INPUT, 1.0
    )

    (shown,) = windows.cut(pixels, window, INPUT)

    places = windows.to_picture(np.array([[[10.5, 20.5], [24, 32]]]), window)[0]
    np.testing.assert_allclose(shown[:2, 20, 10] + 0.5, places[0], atol=0.55)
    np.testing.assert_allclose(places[1], [x, y], atol=0.01)


def test_a_whole_picture_is_fitted_undistorted_and_padded():
    (shown,) = windows.cut(np.full((50, 96, 3), 200, np.uint8), windows.whole_picture((96, 50), INPUT), INPUT)
    assert (shown[:, :25] == 200).all() and (shown[:, 25:] == 7).all()
