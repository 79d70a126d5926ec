"""The confusion matrix of Wilson & Collins 2019, Box 5."""

import pytest

import bayesdesign as bd

pytestmark = pytest.mark.slow
# From a separate implementation, on 500 people a model. The paper has 97, 96, 94, 93 and 72%, on 100.
DIAGONAL = {"guess": 0.98, "win_stay_lose_shift": 0.98, "rw": 0.95, "kernel": 0.96, "rw_kernel": 0.76}


def test_each_model_is_recovered_as_often_as_published():
    by_model = bd.evaluate("wilson_collins").designs["two_arms"]["selection"]["by_model"]
    found = {name: share["value"] for name, share in by_model.items()}
    print(found)
    assert found == pytest.approx(DIAGONAL, abs=0.04)
