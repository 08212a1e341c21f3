"""Salient regions: a tag matters more if it names the important part of the picture.

score(t) = cosine(`vectors.visual`, t) + 0.1 * cosine(`vectors.salient`, t)

Here t is the image-text model's vector for "a photo of TAG", and `vectors.salient` points from the picture's
background to its salient region. No voters are asked.
"""

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.baselines import LacksDataError
from tagrank_es.methods.baselines.zero_shot import ZeroShot
from tagrank_es.methods.context import QueryContext

# More would cost accuracy, since many good tags name the scene.
REGION_WEIGHT = 0.1


class Salient(ZeroShot):
    """The tags of a photo that lacks either vector are left unscored."""

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        if not (context.statistics.with_vectors.get("salient") or context.batch.has_vector("salient").any()):
            raise LacksDataError(
                "the salient method needs `vectors.salient`, which an index does not keep; rank image files "
                "with the default model, or the records that 'tagrank extract' makes of them"
            )
        region = self.image_text.cosines(context, tags, "salient")
        return super().score(context, tags) + REGION_WEIGHT * region
