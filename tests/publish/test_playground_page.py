"""The playground and the pad as the site has them, opened from a plain folder."""

import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from lab_driver import Finger
from playwright.sync_api import expect

from rbflab import GaussianClassifier, RBFNetwork, StrokeFeatures, least_squares, training
from rbflab.data import load_mnist
from rbflab.explore import Playground
from rbflab.explore._mechanism.pad import to_mnist
from rbflab.explore._playground import SCRIPT
from rbflab.explore._playground.points import EDGE
from rbflab_teach.publish import pad, playground

TITLE = 'Bumps <b>&amp;</b> "$more"'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    playground.write(site, TITLE)
    return site


@pytest.fixture
def visit(browser, site):
    pages, errors = [], []

    def visit(address="playground.html", width=1280, **device):
        pages.append(browser.new_page(viewport={"width": width, "height": 720}, **device))
        pages[-1].on("pageerror", lambda error: errors.append(error.stack))
        pages[-1].goto(f"{site.as_uri()}/{address}")
        return pages[-1]

    yield visit
    for page in pages:
        page.close()
    assert not errors


@pytest.fixture(scope="module")
def js(browser):
    """Evaluate an expression among the playground's own functions. `it` is the argument."""
    page = browser.new_page()
    page.add_script_tag(content=f"{SCRIPT}\nconst fit = (change) => newFitter()({{ ...START, ...change }});")
    plain = "(_, value) => ArrayBuffer.isView(value) ? [...value] : value"
    return lambda code, it=None: page.evaluate(f"(it) => JSON.parse(JSON.stringify({code}, {plain}))", it)


def arrays(network):
    return (np.array(network["data"][name]) for name in ("X", "y", "X_val", "y_val"))


# The maths


@pytest.mark.parametrize(
    "state",
    [
        {"data": "spirals", "k": 15, "sigma": 0.7, "ridge": 0, "bias": True, "centres": "kmeans"},
        {"data": "spirals", "k": 100, "sigma": 0.3, "ridge": 0.001, "bias": True, "centres": "kmeans"},
        {"data": "spirals", "k": 20, "sigma": 3, "ridge": 0, "bias": True, "centres": "per_class"},
        {"data": "xor", "k": 1, "sigma": 5, "ridge": 100, "bias": True, "centres": "kmeans"},
        {"data": "circles", "k": 7, "sigma": 1, "ridge": 1, "bias": False, "centres": "per_class"},
        {"data": "moons", "k": 12, "sigma": 0.05, "ridge": 0, "bias": False, "centres": "kmeans"},
    ],
)
def test_centres_weights_and_scores_are_rbflabs(js, state):
    theirs = js("fit(it)", state)
    X, y, X_val, y_val = arrays(theirs)
    settings = {name: value for name, value in state.items() if name not in ("data", "centres")}
    ours = RBFNetwork(centers=state["centres"], warn=False, **settings).fit(X, y)
    np.testing.assert_allclose(theirs["c"], ours.layer_.kernels_.centers, atol=1e-9)
    np.testing.assert_allclose(theirs["W"], ours.W_, rtol=1e-5, atol=1e-7)
    np.testing.assert_allclose(theirs["w0"], ours.w0_, rtol=1e-5, atol=1e-7)
    assert (theirs["training"], theirs["validation"]) == (ours.score(X, y), ours.score(X_val, y_val))
    assert theirs["data"]["gaussian"] == GaussianClassifier(reg="rule", priors=None).fit(X, y).score(
        X_val, y_val
    )


def test_outputs_on_the_map_and_gradients_are_rbflabs(js):
    X, y, *_ = arrays(js("fit({})"))
    rng, Y = np.random.default_rng(0), np.eye(3)[y]
    given = {"c": rng.normal(size=(5, 2)), "sigma": rng.uniform(0.4, 1.5, 5)}
    given |= {"W": rng.normal(size=(5, 3)), "w0": rng.normal(size=3)}
    it = {name: array.tolist() for name, array in (given | {"X": X, "Y": Y.T}).items()}
    theirs = js("gradients(it.X, it.Y, it.c, it.sigma, it.W, it.w0, 0.5)", it)
    E, dE_dc, dE_dsigma, dE_dW, dE_dw0 = training.gradients(X, Y, **given)
    ours = [E + np.sum(given["W"] ** 2) / 4, dE_dc, dE_dsigma, dE_dW + given["W"] / 2, dE_dw0]
    for name, value in zip(["E", "dE_dc", "dE_dsigma", "dE_dW", "dE_dw0"], ours, strict=True):
        np.testing.assert_allclose(theirs[name], value)

    ticks = np.array(js("range(GRID).map(tick)"))
    places = np.stack(np.meshgrid(ticks, -ticks), axis=-1).reshape(-1, 1, 2)
    H = np.exp(-np.sum((places - given["c"]) ** 2, axis=2) / (2 * given["sigma"] ** 2))
    np.testing.assert_allclose(np.transpose(js("outputsOnGrid(it)", it)), H @ given["W"] + given["w0"])


def test_two_kernels_in_one_place_fit_as_well_as_one(js):
    state = {"centres": "hand", "k": 3, "ridge": 0, "hand": [[1, 1, 1], [1, 1, 1], [-1, 0, 1]]}
    theirs = js("fit(it)", state)
    X, y, *_ = arrays(theirs)
    H = np.exp(-np.sum((X[:, None] - theirs["c"]) ** 2, axis=2) / (2 * 0.7**2))
    W, w0 = least_squares(H, np.eye(3)[y])
    np.testing.assert_allclose(H @ theirs["W"] + theirs["w0"], H @ W + w0, atol=1e-9)


def test_python_and_the_browser_open_on_the_same_spirals(js):
    theirs, ours = js("fit({})"), Playground()
    for there, here in zip(arrays(theirs), (ours.X, ours.y, ours.X_val, ours.y_val), strict=True):
        np.testing.assert_allclose(there, here, atol=1e-12)
    np.testing.assert_allclose(theirs["c"], ours.centers, atol=1e-12)


def test_learning_only_lowers_the_loss_and_five_kernels_can_reach_the_goal(js):
    steps = js("[...learning({ ...START, ...it }, newFitter()).take(250)]", {"k": 5, "centres": "per_class"})
    assert np.all(np.diff([step["E"] for step in steps]) < 0)
    assert js("fit(it).validation", steps[-1]["change"]) >= 0.95


def test_each_challenge_starts_unsolved_can_be_solved_and_keeps_to_its_rules(js):
    solutions = {
        "fewest": {"k": 9, "centres": "per_class"},
        "one": {"sigma": 1, "bias": True},
        "xor": {"centres": "hand", "hand": [[1.5, 1.5, 1], [-1.5, -1.5, 1]], "sigma": 1},
        "spikes": {"bias": False},
        "wide": {"ridge": 0},
    }
    assert js("Object.keys(CHALLENGES)") == list(solutions)

    def solved(name, change):
        state = js("challengeStart(it, START.own)", name) | change
        return js("judge(it, fit(it)).solved", state)

    for name, change in solutions.items():
        assert not solved(name, {}) and solved(name, change), name
        assert not solved(name, change | {"noise": 0})
    assert not solved("spikes", {"sigma": 0.7}) and not solved("xor", {"k": 8})
    widened = {"centres": "hand", "hand": [[*c, 14] for c in js("fit({ data: 'moons' }).c")]}
    assert not solved("spikes", widened)


def test_a_challenge_judges_the_network_and_names_what_broke_its_rule(js):
    def judged(name, change):
        return js("judge(it, fit(it))", js("challengeStart(it, START.own)", name) | change)

    two = {"sigma": 1, "bias": True, "centres": "per_class"}
    assert js("fit(it).validation", {"data": "circles", "k": 1} | two) >= 0.95
    assert not judged("one", two)["solved"] and "Per class makes 2" in judged("one", two)["verdict"]
    assert judged("xor", {"centres": "per_class"})["verdict"] == "Not there yet."  # two classes, two kernels
    for name in "spikes", "wide":
        learnt = js("learning(challengeStart(it, START.own), newFitter()).next().value.change", name)
        assert not judged(name, learnt)["solved"] and "Learn" in judged(name, learnt)["verdict"]
    assert "Learn" not in judged("spikes", {"sigma": 0.7})["verdict"]


# The address


def test_the_largest_state_survives_its_link_and_a_cut_link_is_refused(js):
    rng = np.random.default_rng(0)
    places = rng.integers(-17000, 17001, (2000, 2)) / 5000
    points = [[*x, i % 6, i % 5 % 2] for i, x in enumerate([[EDGE, -EDGE], *places[1:].tolist()])]
    state = js("START") | {"data": "own", "centres": "hand", "k": 100, "ridge": 1e-8, "bias": False}
    state["hand"] = rng.uniform([-3, -3, 0.1], 3, (100, 3)).round(5).tolist()
    state["own"] = {"points": points, "names": [f"{j}&#=" + "語" * 16 for j in range(6)], "unit": 1e21}
    link = js("toLink(it)", state)
    assert js("fromLink(it)", link) == state
    refused = "it.map((link) => { try { fromLink(link) } catch { return true } })"
    assert all(js(refused, [link[:end] for end in (300, 2000, 5000, -7, -1)]))
    others = [
        "k=101",
        "k=2.5",
        "k=",
        "sigma=0",
        "ridge=NaN",
        "noise=1.2.3",
        "data=constructor",
        "bias=2",
        "%",
    ]
    others += [
        "centres=hand",
        "challenge=x",
        "name=a&unit=1&points=1_zzz0000",
        "name=a&unit=1&points=1_0000001",
    ]
    assert all(js(refused, others))


# The page


def spot(page, x1, x2):
    box = page.locator(".pg-map canvas").first.bounding_box()
    return {
        "x": box["x"] + box["width"] * (1 + x1 / EDGE) / 2,
        "y": box["y"] + box["height"] * (1 - x2 / EDGE) / 2,
    }


def state_of(page, js):
    return js("fromLink(it)", page.evaluate("document.querySelector('.rbf-playground').playground.link()"))


def shown(page):
    return page.locator(".pg-scores").inner_text(), page.evaluate(
        "document.querySelector('canvas').toDataURL()"
    )


ONE = "playground.html#centres=hand&k=2&hand=1_1_1_-1_-2_1"


def test_the_map_follows_a_drag_and_a_centre_can_be_read_added_removed_and_restored(visit, js):
    page = visit(ONE)
    assert page.get_by_role("link", name=TITLE).count() == 1 and TITLE in page.title()
    page.mouse.move(**spot(page, 1, 1))
    weights = page.locator(".pg-card [data-weight]:visible").all_inner_texts()
    expected = js("fit(it).W[0]", state_of(page, js))
    assert [float(text.replace("−", "-")) for text in weights] == pytest.approx(expected, abs=0.005)
    before = shown(page)
    page.mouse.down()
    page.mouse.move(**spot(page, 2, -1), steps=2)
    assert all(now != then for now, then in zip(shown(page), before, strict=True))  # the button is still down
    page.mouse.up()
    page.mouse.click(**spot(page, -2, 2))
    np.testing.assert_allclose(state_of(page, js)["hand"], [[2, -1, 1], [-1, -2, 1], [-2, 2, 1]], atol=0.03)
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_label("Kernels K")).to_have_value("2")
    page.get_by_label("Kernels K").fill("4")
    np.testing.assert_allclose(state_of(page, js)["hand"][:2], [[2, -1, 1], [-1, -2, 1]], atol=0.03)
    for _ in range(4):
        page.get_by_role("button", name="Undo").click()
    assert state_of(page, js)["hand"] == [[1, 1, 1], [-1, -2, 1]]
    page.get_by_label("Challenge").select_option("spikes")
    page.get_by_label("Bias").uncheck()
    expect(page.locator(".pg-solved")).to_be_visible()
    page.get_by_role("button", name="Reset").click()
    assert state_of(page, js) == js("challengeStart('spikes', START.own)")


def test_painted_points_are_drawn_in_place_and_travel_in_the_address(visit, js):
    page = visit()
    page.evaluate("() => { let s = 1; Math.random = () => (s = (s * 48271) % 2147483647) / 2147483647; }")
    page.get_by_label("Your own").check()
    for label, x2 in [(0, 2), (1, -2)]:
        page.get_by_label(re.compile(f"Paint.*{label}")).check()
        page.mouse.move(**spot(page, -2, x2))
        page.mouse.down()
        page.mouse.move(**spot(page, 2, x2), steps=3)
        page.mouse.up()
    page.mouse.click(**spot(page, 0, -3))
    page.get_by_label("Centres", exact=True).check()
    page.get_by_label("Show validation").check()
    points = np.array(state_of(page, js)["own"]["points"])
    assert np.all((points[:, 1] > 0) == (points[:, 2] == 0)) and points[:, 3].sum() == len(points) // 3 > 30
    dots = """([x1, x2]) => {
        const map = document.querySelector("canvas"), at = (x) => (map.width * (1 + x / 3.4)) / 2;
        return [...map.getContext("2d").getImageData(at(x1), at(-x2), 1, 1).data];
    }"""
    red, _, blue, _ = page.evaluate(dots, [0, 1])
    assert blue > red  # the region of class 0
    places = [point[:2] for point in points.tolist() if point[2:] == [1, 0]]
    assert np.median([page.evaluate(dots, x)[2] for x in places[::4]]) < 60  # solid orange
    expect(page).to_have_url(re.compile("validation=1"))
    assert shown(visit(page.url.rpartition("/")[2]))[0] == shown(page)[0]
    page.get_by_label("Erase").check()
    page.mouse.click(**spot(page, 0, -3))
    assert len(state_of(page, js)["own"]["points"]) == len(points) - 1
    page.get_by_role("button", name="Reset").click()
    assert len(state_of(page, js)["own"]["points"]) == len(points) - 1
    page.get_by_role("button", name="Undo").click()
    page.get_by_label("Erase").check()
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("button", name="Learn").click()  # with nothing to learn from
    page.get_by_role("application").press("Space")
    assert len(state_of(page, js)["own"]["points"]) == 3 and "–" not in shown(page)[0]


def test_a_damaged_or_oversized_link_opens_the_start_with_a_message(visit):
    page = visit("playground.html#k=5&sigma=wide")
    expect(page.get_by_role("alert")).to_contain_text("sigma")
    expect(page.get_by_label("Kernels K")).to_have_value("12")
    page.evaluate("location.hash = 'k=5'")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.evaluate("location.hash = 'k=5&'.repeat(9000)")
    expect(page.get_by_role("alert")).to_contain_text("too long")
    expect(page.get_by_label("Kernels K")).to_have_value("12")


def test_keys_move_add_and_remove_centres_and_run_learn(visit, js):
    page = visit(ONE)
    page.get_by_role("application").focus()
    for key in ["Space", "Space", "ArrowUp", "Enter", "Space", "Delete"]:
        page.keyboard.press(key)
    np.testing.assert_allclose(state_of(page, js)["hand"], [[-1, -1.9, 1], [-0.7, -1.6, 1]])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".pg-hint").first).to_contain_text(re.compile(r"step \d\d"))
    page.keyboard.press("Enter")
    paused = state_of(page, js)
    assert paused["hand"][0][2] != 1 and page.get_by_role("button", name="Learn").is_visible()
    assert state_of(page, js) == paused


@pytest.mark.parametrize(
    ("link", "steps", "words"),
    [("k=5", 3, "step 3: .* Still falling"), ("data=circles&k=1&sigma=1", 1000, "Finished")],
)
def test_learn_says_finished_only_when_the_loss_has_stopped_falling(browser, link, steps, words):
    with browser.new_page() as page:
        quick = f"MOST.steps = {steps}; requestAnimationFrame = (act) => (Promise.resolve().then(act), 1);"
        start = f"playground(document.body, fromLink('{link}'), () => {{}});"
        page.add_script_tag(content=SCRIPT + quick + start)
        page.get_by_role("button", name="Learn").click()
        expect(page.locator(".pg-hint").first).to_contain_text(re.compile(words), timeout=60_000)


def test_a_dark_phone_shows_all_of_it_and_a_finger_drags_without_scrolling(visit, js):
    page = visit(ONE, width=390, has_touch=True, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    finger = Finger(page)
    finger.flick(*(spot(page, -1, x2) for x2 in (-2, -1, 0, 1)))
    finger.flick(spot(page, 2.5, -2))
    expect(page.get_by_label("Kernels K")).to_have_value("3")
    np.testing.assert_allclose(state_of(page, js)["hand"], [[1, 1, 1], [-1, 1, 1], [2.5, -2, 1]], atol=0.05)
    assert page.evaluate("scrollY") == 0 and page.locator(".pg-dark").count() == 1
    assert [fault["id"] for fault in Axe().run(page).response["violations"]] == []


def test_two_in_a_lesson_keep_apart_and_leave_the_address_and_other_keys_alone(visit, site):
    X = np.random.default_rng(0).normal(size=(60, 2))
    made = [Playground(k=3), Playground(X, np.where(X[:, 0] > 0, '<b>"yes"</b>', "no"), k=4)]
    outputs = [{"data": one._repr_mimebundle_()[0]} for one in made]
    assert all(map(playground.is_shown_by, outputs))
    (site / "slides").mkdir()
    body = "".join(playground.embed(output, site, "../") for output in outputs)
    (site / "slides" / "two.html").write_text(f'<!doctype html><meta charset="utf-8">{body}', "utf-8")
    page = visit("slides/two.html#/3")
    page.evaluate("heard = [], document.addEventListener('keydown', (event) => heard.push(event.key))")
    page.get_by_label("Kernels K").first.press("ArrowRight")
    page.get_by_label("Kernels K").first.press("Escape")
    page.get_by_label("Kernels K").last.fill("7")
    assert [slider.input_value() for slider in page.get_by_label("Kernels K").all()] == ["4", "7"]
    assert page.evaluate("heard") == ["Escape"] and page.url.endswith("#/3")
    expect(page.locator(".pg-outputs").last).to_contain_text('<b>"yes"</b>')
    scores = page.locator(".pg-score b").all_inner_texts()[4:]
    with page.expect_popup() as opened:
        page.get_by_role("link").last.click()
    expect(opened.value.locator(".pg-score b")).to_have_text(scores)


# The pad


@pytest.fixture(scope="module")
def network(site):
    network = pad.export(site / "pad")
    (site / "pad.html").write_text(f'<!doctype html><meta charset="utf-8">{pad.embed(site) * 2}', "utf-8")
    return network


def test_the_pads_network_is_small_and_accurate_and_gives_pythons_outputs(visit, site, network):
    assert sum(file.stat().st_size for file in (site / "pad").iterdir()) < 1e6
    digits = load_mnist(1)
    F = StrokeFeatures().transform(digits.X_test)
    assert network.score(F, digits.y_test) >= 0.96
    read = "(images) => JSON.parse(images).map((image) => document.querySelector('.rbf-pad').read(image).f)"
    theirs = visit("pad.html").evaluate(read, str(digits.X_test[:60].tolist()))
    np.testing.assert_allclose(theirs, network.decision_function(F[:60]), atol=1e-3)


def oval(x, y, across, down):
    return [(x + across * np.sin(t), y - down * np.cos(t)) for t in np.linspace(0, 2 * np.pi, 9)]


DRAWN = {
    0: [oval(50, 50, 22, 36)],
    1: [[(14, 5), (12, 25)]],  # small, in a corner
    2: [[(28, 30), (42, 15), (62, 18), (66, 38), (28, 82), (78, 82)]],
    3: [[(30, 20), (58, 16), (65, 31), (43, 48), (68, 60), (62, 80), (28, 80)]],
    4: [[(35, 15), (25, 55), (75, 55)], [(62, 15), (58, 90)]],
    5: [[(72, 15), (36, 16), (32, 46), (58, 44), (70, 62), (58, 82), (28, 80)]],
    6: [[(62, 12), (38, 35), (30, 68), (46, 86), (68, 72), (58, 52), (33, 62)]],
    7: [[(22, 20), (76, 20), (44, 90)]],
    8: [oval(50, 30, 16, 17), oval(50, 67, 19, 20)],
    9: [oval(48, 32, 18, 18), [(66, 30), (60, 90)]],
}


def test_the_pad_reads_digits_drawn_with_a_pointer_as_python_does(visit, network):
    page = visit("pad.html")
    first, second = page.locator(".rbf-pad").all()
    box = first.get_by_role("application").bounding_box()
    for digit, strokes in DRAWN.items():
        first.get_by_role("button", name="Clear").dispatch_event("click")
        for stroke in strokes:
            for i, (x, y) in enumerate(stroke):
                page.mouse.move(box["x"] + x * box["width"] / 100, box["y"] + y * box["height"] / 100)
                if i == 0:
                    page.mouse.down()
            page.mouse.up()
        F = StrokeFeatures().transform(to_mnist(strokes)[None])
        assert int(first.locator(".pad-answer b").inner_text()) == network.predict(F)[0] == digit
        activations = [float(text) for text in first.locator("canvas + span").all_inner_texts()]
        assert activations == pytest.approx(sorted(network.layer_.transform(F)[0])[:-7:-1], abs=0.03)
    expect(second.locator(".pad-answer b")).to_have_text("3")  # still the sample
    first.get_by_role("button", name="Clear").click()
    first.get_by_role("application").click()
    expect(first.get_by_role("status")).to_contain_text("dot")
