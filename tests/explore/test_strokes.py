from itertools import cycle

import numpy as np
import pytest
from scipy import ndimage
from sklearn.base import clone

from rbflab import StrokeFeatures, load_mnist, recipe
from rbflab.explore import strokes
from rbflab.explore._mechanism.pad import Pad, to_mnist


def arc(x, y, rx, ry, start, stop):
    angles = np.radians(np.linspace(start, stop, 20))
    return np.column_stack([x + rx * np.cos(angles), y + ry * np.sin(angles)]).tolist()


DRAWINGS = {
    0: [arc(50, 50, 24, 35, 0, 360)],
    1: [[(52, 15), (48, 85)]],
    2: [arc(48, 33, 20, 18, 190, 390) + [(26, 84), (76, 84)]],
    3: [arc(48, 32, 20, 17, 200, 450) + arc(48, 67, 23, 18, 270, 520)],
    4: [[(34, 15), (26, 54), (76, 54)], [(64, 15), (60, 85)]],
    5: [[(36, 16), (32, 47)] + arc(48, 64, 23, 21, 235, 510), [(36, 16), (74, 16)]],
    6: [arc(66, 62, 36, 48, 265, 180) + arc(50, 67, 20, 18, 180, -170)],
    7: [[(25, 18), (75, 18), (44, 85)]],
    8: [arc(50, 31, 17, 16, 0, 360), arc(50, 66, 20, 19, 0, 360)],
    9: [arc(48, 33, 19, 18, 0, 360) + [(62, 85)]],
}
PLACES = {"as drawn": (1, 0, 0), "tiny, in a corner": (0.15, 84, 1), "edge to edge": (1.4, -20, -20)}


def placed(digit, scale=1, x=0, y=0):
    """A drawing in nested lists, as the browser sends it."""
    return [(scale * np.array(stroke) + (x, y)).tolist() for stroke in DRAWINGS[digit]]


def box(image):
    return 1 + np.ptp(np.argwhere(image.reshape(28, 28)), axis=0).max()


def stroke_width(image):
    """Twice the area over the perimeter."""
    return 2 * image.sum() / np.hypot(*np.gradient(image.reshape(28, 28))).sum()


@pytest.fixture(scope="module")
def digits():
    return load_mnist(n_train=3000, n_test=0)


@pytest.fixture(scope="module")
def parts(digits):
    X, y = digits.X_train, digits.y_train
    F = StrokeFeatures().transform(X)
    on_pixels, on_strokes = (clone(m).set_params(k=200) for m in (recipe("pixels"), recipe("strokes")[-1]))
    return recipe("gaussian").fit(X, y), on_pixels.fit(X, y), on_strokes.fit(F, y), X, F


@pytest.fixture(scope="module")
def pad(parts):
    return strokes.pad_explorer(*parts)


def draw(explorer, drawing):
    """Send a drawing as the browser would, and return what the student reads."""
    explorer.controls["drawing"].set_state({"value": drawing})
    return explorer._status.value


@pytest.mark.parametrize(("digit", "place"), list(zip(DRAWINGS, cycle(PLACES))))
def test_drawn_digits_are_recognised(pad, digit, place):
    assert f"Strokes: {digit}" in draw(pad, placed(digit, *PLACES[place]))


@pytest.mark.parametrize("digit", DRAWINGS)
def test_a_drawing_is_boxed_centred_and_inked_as_mnist_was(digits, digit):
    real, image = digits.X_train[:500], to_mnist(placed(digit))
    centres = np.array([ndimage.center_of_mass(x.reshape(28, 28)) for x in real])
    assert abs(centres - 14).max() <= 0.5
    assert ndimage.center_of_mass(image.reshape(28, 28)) == pytest.approx((14, 14), abs=0.5)
    assert box(image) == np.median([box(x) for x in real]) == 20
    low, high = np.percentile([stroke_width(x) for x in real], [25, 75])
    assert low < stroke_width(image) < high
    assert image.min() == 0 and image.max() == 1 and np.sum((image > 0.1) & (image < 0.9)) > 10


@pytest.mark.parametrize("place", PLACES)
def test_size_and_position_do_not_reach_the_models(place):
    np.testing.assert_allclose(to_mnist(placed(5, *PLACES[place])), to_mnist(placed(5)), atol=0.1)


@pytest.mark.parametrize(
    "drawing, words",
    [
        ([], "The pad is empty"),
        ([[]], "The pad is empty"),
        ([[[40, 40]]], "only a dot"),
        ([[[40, 40], [40, 40], [41, 40.5]], [[40, 41]]], "only a dot"),
    ],
)
def test_nothing_to_read_gets_a_friendly_line_and_no_old_answer(pad, drawing, words):
    draw(pad, placed(7))
    seven = pad._image.value
    assert words in draw(pad, drawing)
    assert pad.result["image"] is None and pad._image.value != seven


@pytest.mark.parametrize(
    "drawing",
    [[[[0, 50], [100, 50]]], [[[0, 0]], [[100, 100]]], [arc(5, 5, 5, 5, 0, 360), [[100, 100]]]],
    ids=["flat line", "two dots", "lopsided"],
)
def test_scribbles_get_an_answer(pad, drawing):
    assert "Strokes: " in draw(pad, drawing)
    assert pad.result["image"].sum() > 5


def test_the_kernels_shown_are_the_strongest_and_look_like_the_drawing(pad, parts):
    gaussian, _, on_strokes, *_ = parts
    draw(pad, placed(0))
    r = pad.result
    h = on_strokes.layer_.transform(StrokeFeatures().transform([r["image"]]))[0]
    np.testing.assert_allclose(r["Strokes"]["h"], np.sort(h)[::-1][:6])
    for name in ["Gaussian", "Pixels", "Strokes"]:
        assert r[name]["answer"] == 0
        assert gaussian.predict(r[name]["kernels"][:1]) == [0]


@pytest.mark.slow
def test_the_still_shows_a_sample_that_the_models_really_read(parts, digits):
    assert "Strokes: 3" in strokes.pad_explorer(*parts)._repr_mimebundle_()[0]["text/html"]
    gaussian, on_pixels, on_strokes, X, F = parts
    miscounts = clone(on_strokes).fit(F, (digits.y_train + 1) % 10)
    still = strokes.pad_explorer(gaussian, on_pixels, miscounts, X, F)._repr_mimebundle_()[0]["text/html"]
    assert "Pixels: 3. Strokes: 4" in still


def test_every_model_names_a_class_for_a_face_and_some_kernels_fire(pad):
    draw(pad, strokes.PAD_QUESTION.setting["drawing"])
    r = pad.result
    assert all(r[name]["answer"] in range(10) for name in ["Gaussian", "Pixels", "Strokes"])
    assert r["Gaussian"]["h"][0] > 0.9 and r["Strokes"]["h"][0] > 0.5


def test_the_pad_keeps_its_drawing_as_tuples():
    assert Pad(value=[[[1, 2], [3, 4]], []]).value == (((1, 2), (3, 4)),)


@pytest.fixture(scope="module")
def moved(digits):
    X, y = digits.X_train[:2000], digits.y_train[:2000]
    explorer = strokes.distance_explorer(X[0], X[y != y[0]])

    def result(slant, shift):
        explorer.controls["slant"].value, explorer.controls["shift"].value = slant, shift
        return explorer.result

    return result


@pytest.mark.parametrize("way", [-1, 1])
def test_the_marked_change_is_the_one_that_moves_the_features_further(moved, way):
    question = strokes.DISTANCE_QUESTION
    assert moved(0, 3 * way)["features"] > 2 * moved(0.6 * way, 0)["features"] > 0
    assert "shift" in question.options[question.answer]


def test_an_unmoved_digit_is_at_distance_zero(moved):
    r = moved(0, 0)
    assert (r["pixels"], r["features"]) == pytest.approx((0, 0), abs=1e-4)


@pytest.mark.parametrize("slant", [-0.6, 0.6])
def test_the_features_undo_slant(moved, slant):
    r = moved(slant, 0)
    assert r["features"] < 0.25 and r["pixels"] > 1


@pytest.mark.parametrize("way", [-1, 1])
def test_the_features_only_soften_a_shift(moved, digits, way):
    r = moved(0, 2 * way)
    np.testing.assert_allclose(r["moved"][0], np.roll(digits.X_train[0], 2 * way))
    assert r["features"] < 1 < r["pixels"]
    assert moved(0, 4 * way)["features"] > 1
