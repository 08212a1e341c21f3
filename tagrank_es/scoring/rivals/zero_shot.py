"""What an image-text model such as SigLIP says, with no voters at all.

score(t) = cosine(the photo's vector, the model's vector for "a photo of t")
"""

from tagrank_es.arrays import Floats
from tagrank_es.bags import Bags
from tagrank_es.scoring.image_text import ImageText
from tagrank_es.scoring.method import Method
from tagrank_es.scoring.poll import Poll
from tagrank_es.scoring.rivals import LacksDataError
from tagrank_es.settings import Settings
from tagrank_es.vision import DEFAULT_MODEL


class ZeroShot(Method):
    modalities = ()

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.image_text = ImageText(settings.vision or DEFAULT_MODEL)

    def score(self, poll: Poll, tags: Bags) -> Floats:
        if not (poll.statistics.with_vectors.get("visual") or poll.batch.has_vector("visual").any()):
            raise LacksDataError("zero-shot needs `vectors.visual`; 'tagrank extract --vision' makes it")
        return self.image_text.cosines(poll, tags)
