from pathlib import Path

import numpy as np
import pytest

from tagrank_es import Ranker, Settings, SettingsError


def test_text_is_read_as_one_value_and_not_as_letters():
    settings = Settings(model="model.json", keep="holiday", modalities="text, visual", drop_kinds="Gear")
    assert (settings.model, settings.keep) == (Path("model.json"), {"holiday"})
    assert (settings.modalities, settings.drop_kinds) == (("visual", "text"), {"gear"})


def test_equal_settings_have_one_form():
    assert Settings(keep=["a"], k=np.int64(5), keep_kinds=("time",)) == Settings(
        keep=frozenset("a"), k=5, keep_kinds=frozenset(["time"])
    )


@pytest.mark.parametrize(
    "options",
    [
        {"k": "5"},
        {"k": 2.5},
        {"suggest": -1},
        {"min_score": "0.2"},
        {"min_score": 50},
        {"exact": "no"},
        {"keep": Path("keep.txt")},
        {"drop_kinds": "camera"},
        {"drop_kinds": "gear", "keep_kinds": "gear"},
        {"modalities": ()},
        {"fusion": "equal"},
        {"method": "vote", "model": "model.json"},
    ],
    ids=str,
)
def test_a_wrong_option_is_refused_at_the_start_and_per_request(options):
    with pytest.raises(SettingsError):
        Ranker([], Settings(**options))
    with pytest.raises(SettingsError):
        Ranker([]).changed(**options)


def test_a_change_leaves_behind_what_no_longer_applies():
    settings = Settings(method="vote", fusion="early", k=7, keep_kinds="place,time")
    changed = settings.changed(method="learned", drop_kinds="time")
    assert changed == Settings(k=7, keep_kinds="place", drop_kinds="time")
    with pytest.raises(SettingsError, match="fusion"):
        settings.changed(method="learned", fusion="recall")
    with pytest.raises(SettingsError, match="no setting called 'sugest'"):
        settings.changed(sugest=2)
