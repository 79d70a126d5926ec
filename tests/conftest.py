import os

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

if "PYTEST_XDIST_WORKER" in os.environ:  # the other cores are busy, so only a test that asks for more workers gets them
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
matplotlib.use("Agg")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        core = item.get_closest_marker("core_cases")
        if core and item.callspec.id not in core.args:
            item.add_marker("further")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
