from django.urls import reverse

from tests.support.factories import make_configuration, small_spec
from tests.support.pages import text_of


def test_the_proposals_are_checked_before_anything_is_saved(client_for, steward, dataset):
    page = text_of(client_for(steward).get(reverse("dataset_preflight", args=[dataset.pk])))
    assert "Rare levels" in page
    assert "Pacific Islander" in page or "Native American" in page


def test_a_kept_column_that_identifies_people_stops_the_run(client_for, steward, dataset):
    def page_for(**columns):
        saved = make_configuration(dataset, small_spec(columns=columns))
        return text_of(client_for(steward).get(reverse("preflight", args=[saved.pk])))

    assert "Start the run" in page_for()
    page = page_for(math_score={"role": "keep"})
    assert "The kept columns (math_score) identify people" in page
    assert "Start the run" not in page
