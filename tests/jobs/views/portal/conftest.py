import pytest

from tests.support.portal import admit
from tests.support.releases import approve_run


@pytest.fixture
def release(steward, researcher, finished_run):
    release = approve_run(finished_run, steward)
    admit(researcher, release, steward)
    return release
