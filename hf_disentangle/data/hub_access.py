import logging
from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import constants, get_session
from huggingface_hub.utils import httpx

logger = logging.getLogger(__name__)


@contextmanager
def offline_if_unreachable() -> Iterator[None]:
    """Without a network, the Hub's client retries each file for half a minute. Offline, it uses its cache or fails."""
    was_offline = constants.HF_HUB_OFFLINE
    try:
        if not was_offline:
            get_session().head(constants.ENDPOINT, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except httpx.TransportError as error:
        logger.warning(f"Cannot reach the Hub ({error}), so only what was downloaded before will load.")
        constants.HF_HUB_OFFLINE = True
    try:
        yield
    finally:
        constants.HF_HUB_OFFLINE = was_offline
