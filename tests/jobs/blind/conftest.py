from functools import partial

import pytest

from .tiny import save_tiny


@pytest.fixture(scope="session")
def tiny(made_once):
    return lambda family: made_once(f"stock_{family}", partial(save_tiny, family))
