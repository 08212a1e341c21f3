import pytest

from tagrank_es.index.index import Index
from tests.sync.shop import Shop


@pytest.fixture
def shop(es_url, index_name):
    """The team's index does not exist yet."""
    return Shop(Index(es_url, index_name), f"{index_name}-shop")


@pytest.fixture
def synced(shop):
    shop.create().put(shop.FIRST)
    shop.sync()
    return shop
