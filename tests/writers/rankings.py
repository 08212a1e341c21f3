"""Rankings made by hand, so that the tests of writing do not depend on any method's scores."""

from tagrank_es.results import RankedPhoto, RankedTag


def backwards(photo, remove=(), suggest=()):
    """The photo's tags in reverse order."""
    tags = [RankedTag(tag, 0.5, "user", "other") for tag in reversed(photo.tags)]
    suggested = [RankedTag(tag, 0.1, "suggested", "subject") for tag in suggest]
    kept = [tag for tag in tags if tag.tag not in remove]
    return RankedPhoto(photo.id, kept + suggested, [tag for tag in tags if tag.tag in remove])
