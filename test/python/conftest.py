import os

import pytest


def pytest_collection_modifyitems(items):
    """A test that needs a GPU has "cuda" in its name or among its parameters."""
    for item in items:
        if "cuda" in item.name:
            item.add_marker("cuda")


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and os.environ.get("CONVOY_REQUIRE_GPU") != "1":
        if not pytest.importorskip("torch").cuda.is_available():
            pytest.skip("there is no GPU")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", "simulated", "cuda"])
def device(request):
    return request.param
