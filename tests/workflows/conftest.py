import pytest

from tests.support.shop import MENDED, Shop


@pytest.fixture
def shop(tmp_path):
    """The sample app with no fault, and its drafts."""
    made = Shop(tmp_path, MENDED)
    made.run()
    yield made
    made.end_jobs()
