import numpy as np
import pytest
from scipy import ndimage
from sklearn.pipeline import make_pipeline

from rbflab import StrokeFeatures, deskew, load_mnist, stroke_directions

ROW, COLUMN = np.mgrid[:28, :28]
UPRIGHT = (abs(ROW - 14) <= 6) & (COLUMN == 14)
RIGHT, DOWN, LEFT, UP = 0, 2, 4, 6  # the direction in which the ink gets darker


@pytest.fixture(scope="module")
def digits():
    return load_mnist(400, n_test=0).X_train


def planes(image):
    """Return the edge strength of one image as (direction, grid row, grid column)."""
    return stroke_directions(image.reshape(1, 784)).reshape(8, 7, 7) ** 2


@pytest.mark.parametrize("slant", [-1, 0, 1, 2])
def test_a_slanted_bar_stands_up_about_its_middle(slant):
    bar = (abs(ROW - 14) <= 6) & (slant * (ROW - 14) == COLUMN - 14)
    np.testing.assert_allclose(deskew(bar.reshape(1, 784)), UPRIGHT.reshape(1, 784), atol=1e-5)


def test_half_a_pixel_of_shift_shares_the_ink():
    image, expected = np.zeros((2, 28, 28))
    image[10, 5] = image[12, 6] = 1
    expected[[10, 12], 5:7] = 0.5
    np.testing.assert_allclose(deskew(image.reshape(1, 784)), expected.reshape(1, 784), atol=1e-5)


@pytest.mark.parametrize("image", [ROW < 0, (ROW == 3) & (COLUMN == 27), (ROW == 9) & (COLUMN > 4)])
def test_a_blank_a_dot_and_a_dash_stay_as_they_are(image):
    np.testing.assert_allclose(deskew(0.3 * image.reshape(1, 784)), 0.3 * image.reshape(1, 784), atol=1e-5)


def test_deskewing_agrees_with_scipys_shear(digits):
    flat = ((ROW == 14) & (COLUMN < 5)) + 1e-3 * ((ROW == 16) & (COLUMN == 27))  # some rows leave the page
    X = np.vstack([digits[:30], flat.ravel(), flat[:, ::-1].ravel(), np.eye(28).ravel()])
    for image, ours in zip(X.reshape(-1, 28, 28), deskew(X), strict=True):
        S = np.cov(ROW.ravel(), COLUMN.ravel(), aweights=image.ravel())
        slant, middle = S[0, 1] / S[0, 0], ndimage.center_of_mass(image)[0]
        shear = [[1, 0, 0], [slant, 1, -slant * middle]]
        theirs = ndimage.affine_transform(image, shear, order=1, mode="grid-constant")
        np.testing.assert_allclose(ours, theirs.ravel(), atol=1e-4)


def test_many_digits_are_deskewed_as_a_few_are(digits):
    np.testing.assert_allclose(deskew(np.tile(digits, (7, 1))), np.tile(deskew(digits), (7, 1)), atol=1e-12)


def test_a_bar_has_one_edge_on_each_side():
    bar = (COLUMN >= 10) & (COLUMN < 18)
    edges = planes(bar)
    weights = np.exp(-((np.arange(28) - 9.5) ** 2) / 8)  # grid column 2 is centred on the left edge
    sobel = 1 + 2 + 1  # in columns 9 and 10
    np.testing.assert_allclose(edges[RIGHT, :, 2], sobel * weights[9:11].sum() / weights.sum(), 1e-4)
    np.testing.assert_allclose(edges[LEFT], edges[RIGHT, :, ::-1], atol=1e-5)
    np.testing.assert_allclose(np.delete(edges, [RIGHT, LEFT], axis=0), 0, atol=1e-5)
    np.testing.assert_allclose(planes(bar.T)[[DOWN, UP]], edges[[RIGHT, LEFT]].swapaxes(1, 2), atol=1e-5)


@pytest.mark.parametrize(
    ("degrees", "shares"), [(45, {1: 1}), (15, {0: 2 / 3, 1: 1 / 3}), (-9, {7: 0.2, 0: 0.8}), (180, {4: 1})]
)
def test_a_ramp_is_shared_between_the_two_nearest_directions(degrees, shares):
    ramp = 40 + COLUMN * np.cos(np.radians(degrees)) + ROW * np.sin(np.radians(degrees))
    expected = [8 * shares.get(direction, 0) for direction in range(8)]  # Sobel answers 8 to a unit slope
    np.testing.assert_allclose(planes(ramp)[:, 3, 3], expected, atol=1e-3)


def test_a_quarter_turn_moves_every_edge_two_directions(digits):
    for image in digits[:10].reshape(-1, 28, 28):
        turned = np.roll(np.rot90(planes(image), axes=(1, 2)), -2, axis=0)
        np.testing.assert_allclose(planes(np.rot90(image)), turned, atol=1e-4)


def test_a_blank_page_has_no_strokes():
    np.testing.assert_array_equal(StrokeFeatures().transform(np.zeros((2, 784))), np.zeros((2, 392)))


def test_the_transformer_needs_no_fit_and_treats_each_digit_alone(digits):
    original = digits.copy()
    features = make_pipeline(StrokeFeatures()).transform(digits)
    np.testing.assert_allclose(features, stroke_directions(deskew(digits)), atol=1e-3)
    np.testing.assert_allclose(features[-1:], StrokeFeatures().transform(digits[-1:]), atol=1e-3)
    np.testing.assert_array_equal(digits, original)


def test_bytes_only_scale_the_features(digits):
    raw = StrokeFeatures().transform(np.round(digits * 255).astype(np.uint8))
    np.testing.assert_allclose(raw**2 / 255, StrokeFeatures().transform(digits) ** 2, atol=1e-4)


@pytest.mark.parametrize("function", [deskew, stroke_directions, StrokeFeatures().transform])
def test_bad_images_name_the_remedy(function):
    with pytest.raises(ValueError, match=r"\(N, 784\)"):
        function(np.zeros((28, 28)))
    with pytest.raises(ValueError, match="Pass unscaled images"):
        function(np.full((1, 784), -0.5))
    with pytest.raises(ValueError, match="NaN"):
        function(np.full((1, 784), np.nan))
