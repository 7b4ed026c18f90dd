from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from axiomsearch.engine.jit import checking_bounds

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of judged collections and golden data that lies beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """Searching a folder must not touch the user's own cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(autouse=True)
def bounds_checks(request):
    """Property tests run kernels that refuse to go outside an array."""
    with checking_bounds() if request.node.get_closest_marker("hypothesis") else nullcontext():
        yield
