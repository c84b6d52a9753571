"""A trained model of each family, as a release would publish it."""

import pytest
from tests.hub.folders import run_snippet

from rored_hub.cards import check_card
from rored_hub.cards.models import model_card
from rored_hub.release.models import stage_model


@pytest.mark.parametrize("family", ["luke", "marker", "qwen"])
def test_the_cards_snippet_runs(trained, pairs, family):
    label, score = run_snippet(model_card(trained(family)), trained(family)).split()
    assert label in {pair.relation for pair in pairs}
    assert 0 < float(score) <= 1


@pytest.mark.parametrize("family", ["luke", "marker"])
def test_the_published_files_are_enough_to_predict(trained, tmp_path, family):
    stage_model(trained(family), tmp_path, "ana/model")
    check_card(tmp_path, "model")
    assert 'open_classifier("ana/model")' in (tmp_path / "README.md").read_text(encoding="utf-8")
    assert not (tmp_path / ".work").exists()
