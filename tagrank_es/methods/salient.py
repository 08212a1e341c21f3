"""Salient regions: a tag matters more if it names the important part of the picture.

score(t) = cosine(`vectors.visual`, t) + 0.1 * cosine(`vectors.salient`, t)

Here t is the image-text model's vector for "a photo of TAG", and `vectors.salient` points from the picture's
background to its salient region. No voters are asked.
"""

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.baselines import LacksDataError
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText
from tagrank_es.methods.method import Method
from tagrank_es.settings import Settings
from tagrank_es.vision import DEFAULT_MODEL

# More would cost accuracy, since many good tags name the scene.
REGION_WEIGHT = 0.1


class Salient(Method):
    """The tags of a photo that lacks either vector are left unscored."""

    modalities = ()

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.image_text = ImageText(settings.vision or DEFAULT_MODEL)

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        if not (context.statistics.with_vectors.get("salient") or context.batch.has_vector("salient").any()):
            raise LacksDataError(
                "the salient method needs `vectors.salient`, which an index does not keep; rank image files "
                "with the default model, or the records that 'tagrank extract' makes of them"
            )
        whole, region = (self.image_text.cosines(context, tags, name) for name in ("visual", "salient"))
        return whole + REGION_WEIGHT * region
