"""What an image-text model such as SigLIP says, with no voters at all.

score(t) = cosine(the photo's vector, the model's vector for "a photo of t")
"""

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.baselines import LacksDataError
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText
from tagrank_es.methods.method import Method
from tagrank_es.settings import Settings
from tagrank_es.vision import DEFAULT_MODEL


class ZeroShot(Method):
    modalities = ()

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.image_text = ImageText(settings.vision if isinstance(settings.vision, str) else DEFAULT_MODEL)

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        if not (context.statistics.with_vectors.get("visual") or context.batch.has_vector("visual").any()):
            raise LacksDataError("zero-shot needs `vectors.visual`; 'tagrank extract --vision' makes it")
        return self.image_text.cosines(context, tags)
