"""The tags as their owner listed them.

score(t) = 1 / the place of t in the list
"""

from tagrank_es.arrays import Floats
from tagrank_es.bags import Bags
from tagrank_es.scoring.method import Method
from tagrank_es.scoring.poll import Poll


class OwnerOrder(Method):
    modalities = ()

    def score(self, poll: Poll, tags: Bags) -> Floats:
        return 1 / (tags.positions + 1)
