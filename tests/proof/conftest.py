import pytest

from tests.proof.team import Teammate


@pytest.fixture
def teammate(project, tmp_path):
    return Teammate(project, tmp_path)
