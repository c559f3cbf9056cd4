"""What users stored with an earlier release still opens whole.

Each folder was written by the release that it is named after: 1.0.0 is commit 1836bf2, 1.1.0 is ace90aa, and
1.2.0 is 6bc30d4. Never write them again. Their results folders are held in tests/grading.

A models.pickle.gz holds (name -> (a fitted object, a method, rows, what the method gave), other objects).
"""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import load_iris

from rbflab import absorb, check_equivalence, load_csv

HERE = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/models.pickle.gz"))

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(params=RELEASES)
def pickled(request):
    return pickle.loads(gzip.decompress((HERE / request.param / "models.pickle.gz").read_bytes()))


@pytest.fixture
def models(pickled):
    return pickled[0]


def test_pickled_models_give_what_they_gave(models):
    for name, (model, method, X, expected) in models.items():
        for copy in [model, pickle.loads(pickle.dumps(model))]:
            np.testing.assert_allclose(getattr(copy, method)(X), expected, 1e-7, 1e-7, err_msg=name)
            many = getattr(copy, method)(np.tile(X, (200, 1)))  # enough for the fast paths
            np.testing.assert_allclose(many[: len(X)], expected, 1e-7, 1e-7, err_msg=name)


def test_pickled_models_can_be_shown_cloned_and_absorbed(models):
    for name, (model, method, X, _) in models.items():
        assert type(model).__name__ in repr(model)
        if isinstance(model, BaseEstimator):
            assert repr(clone(model).get_params()) == repr(model.get_params())
        if method in ["decision_function", "predict"]:
            assert check_equivalence(model, absorb(model), X).ok, name
    X, y = load_iris(return_X_y=True)
    assert models["default"][0].fit(X, y).score(X, y) > 0.95


def test_pickled_results_and_data_open_whole(pickled):
    clustering, penguins, digits = pickled[1]
    assert clustering.centers.shape == (3, 4) and len(clustering.labels) == 150
    assert penguins.X.shape == (len(penguins.y), len(penguins.feature_names))
    assert digits.X_train.shape == (2, 784)
    assert all(repr(thing) for thing in [clustering, penguins, digits])


def test_a_pickled_table_opens_whole_and_codes_a_new_file_as_it_did(tmp_path):
    """Its file had semicolons, decimal commas, an ignored column `id`, and a row with a gap."""
    table = pickle.loads((HERE / "1.2.0/table.pickle").read_bytes())
    assert table.feature_names == ["town=Ely", "town=Rye", "town=Wem", "sex=male", "area"]
    assert table.X.tolist() == [[1, 0, 0, 1, 52.5], [0, 1, 0, 0, 80], [0, 0, 1, 0, 110.25]]
    assert (table.target_names, table.y.tolist()) == (["price"], [200, 340, 330])
    (tmp_path / "new.csv").write_text("id;town;sex;area;price\n9;Wem;male;1,250;90\n", encoding="utf-8")
    assert load_csv(tmp_path / "new.csv", "price", like=table).X.tolist() == [[0, 0, 1, 1, 1.25]]
