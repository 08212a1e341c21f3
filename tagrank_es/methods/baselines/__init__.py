"""The methods that the papers compare with. `pairs` and `visual` hold what several of them share."""

from tagrank_es.errors import SettingsError


class LacksDataError(SettingsError):
    """The collection lacks what a method works on."""
