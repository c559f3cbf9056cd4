import io

import numpy as np
import pytest
from PIL import Image

from rbflab.explore import Explorer, Question, choice, figure, slider, switch
from rbflab.explore._mechanism.pad import Pad
from rbflab_teach.publish.frames import save_frames


def explorer(controls, **options):
    fig, ax = figure(height=80)
    ax.set(xlim=(0, 9), ylim=(0, 1))

    def draw(values):
        ax.axvspan(0, values["n"], color="black")

    return Explorer(controls, lambda **values: values, fig, draw, str, "A bar.", **options)


def test_each_setting_has_its_own_picture_and_caption(tmp_path):
    controls = {
        "n": slider("N", [1, 4, 8], 4),
        "unit": choice("Unit", {"none": None, "gram": "g"}, None),
        "loud": switch("Loud", True),
    }
    shown = explorer(controls).ask(Question("Longer?", ["Yes", "No"], 0, "It grows."))
    saved = save_frames(shown, tmp_path)

    assert [tuple(control.values()) for control in saved["controls"]] == [
        ("slider", "N", ["1", "4", "8"], 1),
        ("menu", "Unit", ["none", "gram"], 0),
        ("switch", "Loud", ["off", "on"], 1),
    ]
    assert saved["question"]["why"] == "It grows."
    assert len(saved["frames"]) == 12
    assert len(list(tmp_path.iterdir())) == 3  # equal pictures share a file
    assert saved["still"][1] == str({"n": 4, "unit": None, "loud": True})

    file, caption = saved["frames"]["2,1,0"]
    assert caption == str({"n": 8, "unit": "g", "loud": False})
    picture = np.array(Image.open(tmp_path / file), float)
    errors = [np.abs(picture - Image.open(io.BytesIO(shown.frame(2, n=n)[0]))).mean() for n in (8, 4)]
    assert errors[0] < 2 < 20 < errors[1]


def test_a_coarse_grid_keeps_the_order_and_the_start_and_forgives_round_off(tmp_path):
    controls = {"n": slider("N", np.arange(0, 1, 0.1), 0.5)}
    saved = save_frames(explorer(controls, coarse={"n": [0.7, 0.3]}), tmp_path)
    assert saved["controls"][0]["options"] == ["0.3", "0.5", "0.7"]
    assert saved["coarse"]


def test_too_many_settings_are_refused_before_any_is_drawn(tmp_path):
    controls = {"n": slider("N", range(40), 0), "m": slider("M", range(40), 0)}
    with pytest.raises(ValueError, match="1,600 settings.*coarse="):
        save_frames(explorer(controls), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_pad_gets_a_still(tmp_path):
    saved = save_frames(explorer({"n": slider("N", [1, 2], 2), "drawing": Pad()}), tmp_path)
    assert saved["controls"] == []
    assert [path.name for path in tmp_path.iterdir()] == [saved["still"][0]]


def test_the_setting_of_an_answer_is_a_frame_even_on_a_coarse_grid(tmp_path):
    shown = explorer({"n": slider("N", range(9), 0), "loud": switch("Loud", False)}, coarse={"n": [8]})
    saved = save_frames(shown.ask(Question("?", ["a", "b"], 0, "", {"n": np.int64(5)})), tmp_path)
    assert saved["controls"][0]["options"] == ["0", "5", "8"]
    assert saved["frames"][saved["telling"]][1] == str({"n": 5, "loud": False})


def test_a_still_has_a_second_one_for_its_answer(tmp_path):
    shown = explorer({"n": slider("N", [1, 2], 2), "drawing": Pad()})
    saved = save_frames(shown.ask(Question("?", ["a", "b"], 0, "", {"n": 1})), tmp_path)
    assert "'n': 2" in saved["still"][1] and "'n': 1" in saved["frames"][saved["telling"]][1]
