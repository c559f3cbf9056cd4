import gc
import html
import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rbflab.explore import PALETTE, Explorer, choice, figure, show, slider, switch
from rbflab.explore._mechanism.painter import HEADLINE_HEIGHT


def frame():
    fig, ax = figure(height=120)
    ax.set(xlim=(0, 300), ylim=(0, 300), aspect="equal", title="Fixed")
    ax.spines[:].set_visible(False)  # a frame paints over them, where a whole figure would paint under
    return fig, ax


def paint(ax, x):
    ax.plot([20, x], [20, 250], lw=4)  # takes its colour from the cycle
    ax.bar(x, 100, width=30, bottom=20, color="red")
    ax.imshow([[0, x]], extent=(20, 280, 50, 200), vmin=0, vmax=300)  # added late, painted first
    ax.text(50, 230, x)


def build(
    compute=lambda x: x, draw=paint, caption=str, control=None, description="A line and a bar.", **more
):
    fig, ax = frame()
    controls = {"x": control or slider("Position", range(300), 100)}
    return Explorer(controls, compute, fig, lambda x: draw(ax, x), caption, description, **more)


def move(explorer, x):
    explorer.controls["x"].value = x
    return explorer._image.value


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def said(explorer):
    return html.unescape(re.sub("<[^>]*>", "", explorer._status.value))


def test_a_stored_picture_is_close_to_matplotlibs_own_and_leaves_the_figure_alone():
    (fig, ax), file = figure(), io.BytesIO()
    ax.imshow(np.random.default_rng(0).random((9, 9)), interpolation="bilinear")
    fig.set_layout_engine("none")
    fig.savefig(file, format="png", dpi=200)
    ours, theirs = [np.int16(Image.open(f).convert("RGB")) for f in (io.BytesIO(show(fig, "").png), file)]
    assert abs(ours - theirs).max() < 16 and (ours[0, 0] == 255).all() and fig.dpi == 100


def test_the_result_picture_and_caption_follow_the_control():
    explorer = build(compute=lambda x: x + 1)
    assert move(explorer, 50) != move(explorer, 200)
    assert (explorer.result, said(explorer)) == (201, "201")


def afresh(draw, x, scale=1):
    """The picture as plain matplotlib gives it, laid out as for the slider's start."""
    fig, ax = frame()
    fig.draw_without_rendering()
    fig.set_layout_engine("none")
    draw(ax, x)
    fig.dpi *= scale
    fig.canvas.draw()
    return np.asarray(fig.canvas.buffer_rgba())[..., :3]


@pytest.mark.parametrize(
    "more",
    [
        lambda ax, x: None,
        lambda ax, x: ax.set_title(f"Fixed {x}"),
        lambda ax, x: x == 250 and ax.set_title("Only here"),
        lambda ax, x: x == 250 and ax.set(xlim=(0, 600), ylim=(0, 600)),
        lambda ax, x: ax.figure.text(0.1, 0.5, x),
    ],
    ids=["artists", "title", "title at one value", "limits", "text on the figure"],
)
def test_a_frame_equals_the_figure_drawn_afresh_whatever_came_before(more):
    def draw(ax, x):
        paint(ax, x)
        more(ax, x)

    explorer = build(draw=draw)
    for x, scale in [(40, 1), (250, 2), (250, 1), (170, 2), (170, 1)]:
        np.testing.assert_array_equal(pixels(explorer.frame(scale, x=x)[0]), afresh(draw, x, scale))


def test_the_manuals_explorer_takes_ten_lines_and_works():
    manual = (Path(__file__).parents[2] / "docs" / "contributing.md").read_text(encoding="utf-8")
    code = re.search(r"## Add an explorer.*?```python\n(.*?)```", manual, flags=re.S)[1]
    *lines, last = filter(None, code.splitlines())
    exec("\n".join(lines), names := {})
    explorer = eval(last, names)
    assert len(lines) < 10 and explorer.question
    explorer.controls["sigma"].value = 3
    assert said(explorer) == "At the edge, h = 0.41."


def test_a_title_that_only_draw_sets_is_given_room():
    fig, ax = figure(height=120)
    controls = {"x": slider("x", [1, 2], 1)}
    explorer = Explorer(controls, lambda x: x, fig, lambda x: ax.set_title(f"x = {x}"), str, "A title.")
    assert pixels(explorer.frame()[0])[:2].min() == 255  # not cut off by the edge
    assert explorer.frame(x=1)[0] != explorer.frame(x=2)[0]


@pytest.mark.parametrize("words", ["88.8% right", "far too many words for one line, " * 3])
def test_the_headline_stands_whole_above_the_picture(words):
    picture = pixels(build(headline=lambda x: words).frame()[0])
    np.testing.assert_array_equal(picture[HEADLINE_HEIGHT:], pixels(build().frame()[0]))
    rows, columns = np.nonzero(picture[:HEADLINE_HEIGHT].min(axis=2) < 128)
    assert rows.min() > 0 and rows.max() < HEADLINE_HEIGHT - 1 and columns.min() > 0 and columns.max() < 839
    assert np.ptp(rows) > 28 or np.ptp(columns) > 750


def test_a_picture_at_rest_has_twice_the_dots_and_costs_no_second_computation():
    computed = []
    explorer = build(compute=lambda x: computed.append(x) or x)
    assert pixels(move(explorer, 7)).shape == (120, 840, 3)
    explorer._attendant._handle_custom_msg("rest", [])  # as the browser does
    assert pixels(explorer._image.value).shape == (240, 1680, 3)
    assert computed == [100, 7]


def test_a_frame_leaves_the_controls_alone():
    explorer = build()
    assert explorer.frame(x=7) == (move(build(), 7), "7")
    assert (explorer.controls["x"].value, said(explorer)) == (100, "100")


def test_coarse_must_name_controls():
    assert build(coarse={"x": range(0, 300, 100)}).coarse == {"x": [0, 100, 200]}
    with pytest.raises(ValueError, match="the controls are"):
        build(coarse={"k": [1]})


@pytest.mark.parametrize(("start", "index"), [(0.3, 2), (0.34, 2), (2 + 1e-12, 19)])
def test_a_slider_starts_at_its_nearest_value(start, index):
    assert slider("s", np.linspace(0.1, 2, 20), start).index == index


@pytest.mark.parametrize("start", [3, "all", np.nan])
def test_a_slider_refuses_a_start_beyond_its_values(start):
    with pytest.raises(ValueError, match="Give a start within"):
        slider("s", [1, 2], start)


def test_figures_have_large_text_and_the_palette():
    fig, ax = figure()
    (line,) = ax.plot([0, 1], label="a")
    ax.set(title="a", xlabel="a")
    bar = fig.colorbar(ax.imshow([[0, 1]]), label="a")
    texts = [ax.text(0, 0, "a"), ax.annotate("a", (0, 0)), *ax.legend().texts, *fig.legend().texts]
    assert pixels(show(fig, "").png).shape[:2] == (620, 1680)
    texts += [ax.title, ax.xaxis.label, *ax.get_xticklabels(), *bar.ax.get_yticklabels(), bar.ax.yaxis.label]
    assert {text.get_fontsize() for text in texts} == {14}
    assert line.get_color() == PALETTE["blue"]
    assert ax.text(0, 0, "a", size=20).get_fontsize() == 20


@pytest.mark.slow
def test_neither_importing_nor_drawing_changes_matplotlibs_settings():
    script = (
        "import matplotlib; before = matplotlib.rcParams.copy(); from rbflab.explore import figure, show;"
        "show(figure()[0], ''); assert dict.__eq__(matplotlib.rcParams.copy(), before)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def fails_to_compute(x):
    return x + 0 // (x - 200)


def fails_half_way(ax, x):
    paint(ax, x)
    fails_to_compute(x)


def fails_to_paint(ax, x):
    ax.text(0, 0, r"$\nonsense$" if x == 200 else "", zorder=0)
    paint(ax, x)


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ({"compute": fails_to_compute}, ZeroDivisionError),
        ({"draw": fails_half_way}, ZeroDivisionError),
        ({"draw": fails_to_paint}, ValueError),
        ({"caption": lambda x: str(fails_to_compute(x))}, ZeroDivisionError),
    ],
)
def test_an_error_is_shown_and_raised_and_the_next_good_value_recovers(fault, error):
    explorer = build(**fault)
    before, artists = explorer._image.value, explorer._frames.painter._artists()
    with pytest.raises(error):
        move(explorer, 200)
    assert said(explorer).startswith(f"⚠ {error.__name__}: ")
    assert (explorer._image.value, explorer._frames.painter._artists()) == (before, artists)
    assert move(explorer, 150) == move(build(), 150)
    assert said(explorer) == "150"


def test_an_interrupted_refit_does_not_say_that_it_is_still_working():
    def compute(x):
        if x:
            raise KeyboardInterrupt
        return x

    explorer = build(compute, control=slider("K", [0, 1], 0, slow=True))
    with pytest.raises(KeyboardInterrupt):
        move(explorer, 1)
    assert said(explorer).startswith("⚠ KeyboardInterrupt")


@pytest.mark.parametrize(
    ("control", "busy"),
    [
        (lambda: slider("K", [0, 1], 0), False),
        (lambda: slider("K", [0, 1], 0, slow=True), True),
        (lambda: choice("K", {"no": 0, "yes": 1}, 0), True),
        (lambda: switch("K", False), True),
    ],
)
def test_controls_that_may_refit_say_so_until_they_are_done(control, busy):
    explorer, history = build(caption=lambda x: f"{x:d}", control=control()), []
    explorer._status.observe(lambda _: history.append(said(explorer)), "value")
    move(explorer, True)
    assert history == ["0Working…"] * busy + ["1"]


def test_recent_frames_are_kept_and_old_ones_dropped():
    computed = []
    explorer = build(compute=lambda x: computed.append(x) or x, draw=lambda ax, x: None)
    for x in [*range(100), 98, 0]:
        move(explorer, x)
    assert computed == [100, *range(100), 0]


@pytest.mark.slow
def test_two_hundred_moves_leave_nothing_behind():
    def objects_after(values):
        for x in values:
            move(explorer, x)
        gc.collect()
        return len(gc.get_objects())

    explorer = build(draw=lambda ax, x: (ax.bar(x, 1), ax.plot(x, 1)))
    artists, warm = explorer._frames.painter._artists(), objects_after(range(100))
    assert objects_after(range(100, 300)) - warm < 100  # under one for every two moves
    assert explorer._frames.painter._artists() == artists


def test_none_can_be_chosen_from_a_menu():
    menu = choice("Projection", {"ten": 10, "none": None}, None)
    explorer = build(draw=lambda ax, x: None, control=menu)
    assert (menu.label, said(explorer)) == ("none", "None")
    for index, label, caption in [(0, "ten", "10"), (1, "none", "None")]:
        menu.set_state({"index": index})  # as the browser does
        assert (menu.index, menu.label, said(explorer)) == (index, label, caption)


def test_a_slider_labels_numbers_by_its_format_and_words_as_they_are():
    assert slider("reg", [0.5, "all"], "all", fmt="{:.0%}").options == (("50%", 0.5), ("all", "all"))


def test_words_are_never_taken_for_html():
    def caption(x):
        if x:
            raise ValueError("<i>")
        return "a <i> b"

    explorer = build(caption=caption, control=slider("<i>", [0, 1], 0), description='"<i>"')
    still = explorer._repr_mimebundle_()[0]["text/html"]
    assert "<i>" not in still and 'alt="&quot;&lt;i&gt;&quot;"' in still
    assert said(explorer) == "a <i> b"
    with pytest.raises(ValueError):
        move(explorer, 1)
    assert said(explorer) == "⚠ ValueError: <i>"


def test_the_output_holds_the_widget_a_still_and_a_text_that_never_varies():
    explorer = build()
    move(explorer, 42)
    bundle, _ = explorer._repr_mimebundle_()
    assert bundle["application/vnd.jupyter.widget-view+json"]["model_id"] == explorer._widget.model_id
    assert bundle["text/plain"] == "<Explorer: Position>"
    assert '<p>42</p><img alt="A line and a bar." src="data:image/png;base64,' in bundle["text/html"]
