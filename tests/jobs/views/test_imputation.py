from django.urls import reverse

from tests.support.factories import make_run, small_spec
from tests.support.pages import parse, text_of


def test_each_imputed_column_has_its_chains_and_its_values(client_for, reviewer, finished_run):
    client, url = client_for(reviewer), reverse("run_imputation", args=[finished_run.pk])
    columns = [option.text for option in parse(client.get(url)).select("#menu-column option")]
    assert {"math_score", "race"} <= set(columns)
    assert "gender" not in columns

    page = parse(client.get(url, {"column": columns.index("math_score")}))

    assert [title.text for title in page.select("figcaption strong")] == [
        "Observed and imputed values of “math_score”",
        "Imputed “math_score” by cycle: mean",
        "Imputed “math_score” by cycle: standard deviation",
    ]
    (trace,) = (t for t in finished_run.logs()[1].traces if t.column == "math_score")
    assert page.select("figure")[1].select("td")[-1].text == f"{trace.means[-1]:,.1f}"


def test_a_run_without_imputation_says_so(client_for, steward, dataset, run_jobs):
    incomplete = [column.name for column in dataset.profile.columns if column.missing]
    run = make_run(dataset, small_spec(columns={name: {"role": "drop"} for name in incomplete}))
    run_jobs()

    response = client_for(steward).get(reverse("run_imputation", args=[run.pk]))

    assert "No value was imputed" in text_of(response)
