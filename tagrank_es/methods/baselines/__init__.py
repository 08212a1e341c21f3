"""The methods that the papers compare with. `pairs` and `looks` hold what several of them share."""

from tagrank_es.errors import SettingsError

# Each name on the command line, and its module and class here.
BASELINES: dict[str, str] = {
    "owner-order": "owner_order.OwnerOrder",
    "nvlv": "nvlv.Nvlv",
    "prw": "prw.Prw",
    "dissimilar": "dissimilar.Dissimilar",
    "visual-cooccurrence": "visual_cooccurrence.VisualCooccurrence",
    "tag-set": "tag_set.TagSet",
    "crowd": "crowd.Crowd",
    "cooccurrence": "cooccurrence.Cooccurrence",
    "zero-shot": "zero_shot.ZeroShot",
}


class LacksDataError(SettingsError):
    """The collection lacks what a method works on."""
