import io
import itertools
from copy import deepcopy

import numpy as np
import pytest
from PIL import Image
from sklearn.neural_network import MLPRegressor

from rbflab import MLP
from rbflab.absorption import absorb_input
from rbflab.explore import figure, scaling, show
from rbflab.explore._mechanism.lettering import Cell, write
from rbflab.mlp import Scaling

X, Y = scaling.penguins()


@pytest.fixture(scope="module")
def net():
    return MLP.train(X, Y, hidden=(3,))


def result_at(explorer, **values):
    for name, value in values.items():
        explorer.controls[name].value = value
    return explorer.result


def verdicts(result):
    return [signal.verdict for signal in result["report"].signals.values()]


def test_the_penguins_hold_all_four_cases(net):
    assert (X[0].tolist(), Y[0].tolist()) == ([181, 18.7, 0], [3750, 1])  # the table's first row
    assert (net.input_scaling.sigma == 0.5).tolist() == [False, False, True]
    assert net.layers[-1].activation == ["identity", "tanh"]


def test_without_its_scaling_the_network_gives_every_penguin_one_mass(net):
    assert np.ptp(MLP(net.layers, None, net.output_scaling).predict(X)[:, 0]) < 1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_saturated_start_is_why_training_on_raw_inputs_stalls():
    """The control: the same raw inputs, from starting weights that do not saturate."""
    of, y = Scaling.of(X), (Y[:, 0] - Y[:, 0].mean()) / Y[:, 0].std()
    stalled, started = [], []
    for seed in range(5):
        usual = MLPRegressor(hidden_layer_sizes=(3,), activation="tanh", solver="lbfgs", random_state=seed)
        usual.set_params(max_iter=1, warm_start=True).fit(of.scale(X), y).set_params(max_iter=200)
        gentle = deepcopy(usual)
        W, gentle.intercepts_[0] = absorb_input(usual.coefs_[0].T, usual.intercepts_[0], of.mu, of.sigma)
        gentle.coefs_[0] = W.T
        stalled.append(usual.fit(X, y).score(X, y))
        started.append(gentle.fit(X, y).score(X, y))
    assert np.median(stalled) < 0.05 and np.median(started) > 0.75


def test_mu_moves_only_the_bias_and_the_dots_keep_their_heights():
    explorer = scaling.neuron_explorer()
    for mu, sigma, W, B in [(10, 4, 0.5, -4), (2, 4, 0.5, 0), (10, 2, 1, -9), (0, 2, 1, 1), (0, 8, 0.25, 1)]:
        r = result_at(explorer, mu=mu, sigma=sigma)
        assert (r["W"], r["B"]) == (W, B)
        assert (W * r["X"] + B).tolist() == [-1, 1, 3]


def marked(question):
    return question.options[question.answer]


def test_the_marked_bias_is_the_one_that_halving_sigma_gives():
    explorer = scaling.neuron_explorer()
    assert explorer.result["B"] == -4
    told = result_at(explorer, **scaling.NEURON_QUESTION.setting)
    assert told["B"] == float(marked(scaling.NEURON_QUESTION).replace("−", "-"))


def test_no_slider_makes_the_networks_disagree_though_each_changes_the_answer(net):
    explorer, masses = scaling.check_explorer(net, X), set()
    for mu, sigma, flipper in itertools.product([171, 201, 231], [4, 14, 40], [170, 196, 228]):
        r = result_at(explorer, mu=mu, sigma=sigma, flipper=flipper)
        assert verdicts(r) == ["equal"] * 4
        np.testing.assert_allclose(r["absorbed"]["Y"], r["trained"]["Y"])
        masses.add(r["absorbed"]["Y"][0, 0].round(6))
    assert len(masses) == 27
    assert "changes" in marked(scaling.CHECK_QUESTION) and "equal" in marked(scaling.CHECK_QUESTION)


def test_a_larger_mu_makes_the_same_penguin_look_smaller(net):
    explorer = scaling.check_explorer(net, X)
    low, high = (result_at(explorer, mu=mu)["absorbed"]["Y"][0, 0] for mu in (186, 216))
    assert low > high + 300


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("nudge", ["different"] * 4),
        ("bias", ["different"] * 4),
        ("tanh", ["equal", "equal", "equal", "different"]),
    ],
)
def test_each_fault_turns_the_rows_that_the_lesson_says(net, fault, expected):
    explorer = scaling.check_explorer(net, X)
    assert verdicts(result_at(explorer, fault=fault)) == expected
    for mu, sigma in itertools.product([171, 231], [4, 40]):
        verdict = result_at(explorer, mu=mu, sigma=sigma)["report"].verdict
        assert (verdict == "different") == ("different" in expected)


def test_the_nudge_is_invisible_and_the_wrong_bias_flattens_the_curve(net):
    explorer = scaling.check_explorer(net, X)
    r = result_at(explorer, fault="nudge")
    assert np.abs(r["absorbed"]["Y"] - r["trained"]["Y"])[:, 0].max() < 20  # grams: under a pixel
    assert np.ptp(result_at(explorer, fault="bias")["absorbed"]["Y"][:, 0]) < 1


def test_the_precision_curves_are_drawn_only_as_far_as_the_slider(net):
    explorer = scaling.precision_explorer(net, X)

    def orange(**values):  # how much of float32's curve is in the right half of its axes
        dots = np.array(Image.open(io.BytesIO(explorer.frame(**values)[0])))[:200, 330:570]
        return np.all(dots == (0xE6, 0x9F, 0x00), axis=-1).sum()

    assert orange() == 0 < orange(power=14)


def test_float32_turns_long_before_float64_and_neither_is_different(net):
    explorer = scaling.precision_explorer(net, X)
    results = [result_at(explorer, power=power) for power in range(1, 15)]
    for dtype, turning_powers in [("float32", (3, 4)), ("float64", (12, 13))]:
        found = [r[dtype].verdict for r in results]
        assert found == sorted(found) and set(found) == {"equal", "precision lost"}
        assert found.count("equal") + 1 in turning_powers


def test_the_gaps_are_those_that_the_question_gives(net):
    explorer = scaling.precision_explorer(net, X)
    near, far = explorer.result, result_at(explorer, **scaling.GAP_QUESTION.setting)
    assert 0.0003 < near["float32"].signals["Y"].error < 0.003
    assert far["float64"].signals["Y"].error < 1e-5 and far["float32"].signals["Y"].error > 20


@pytest.mark.slow
def test_the_precision_headlines_do_not_follow_the_last_bits_of_the_data():
    headlines = set()
    for seed in range(3):
        nudged = X * [1 + 4e-16 * seed, 1 - 4e-16 * seed, 1]
        explorer = scaling.precision_explorer(MLP.train(nudged, Y, hidden=(3,)), nudged)
        headlines.add(tuple(explorer._headline(explorer._compute(power)) for power in range(1, 15)))
    (same,) = headlines
    assert same[5].endswith(" 20 to 200 g") and same[-1].endswith("over 200 g")


def test_quick_lettering_lands_where_matplotlib_puts_text():
    def ink_box(add):
        fig, ax = figure(height=60)
        ax.set_axis_off()
        fig.set_layout_engine("none")
        add(ax)
        ink = np.argwhere(np.array(Image.open(io.BytesIO(show(fig, "").png)).convert("L")) < 160)
        return np.r_[ink.min(axis=0), ink.max(axis=0)]

    for side in ("left", "right"):
        ours = ink_box(lambda ax, side=side: write(ax, [Cell(0.5, 0.5, "−12.5 e", side == "left")]))
        theirs = ink_box(lambda ax, side=side: ax.text(0.5, 0.5, "−12.5 e", ha=side, va="center"))
        np.testing.assert_allclose(ours, theirs, atol=3)
