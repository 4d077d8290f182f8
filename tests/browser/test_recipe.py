import io
import re

import pandas as pd
from playwright.sync_api import expect

from jobs.models import Dataset
from tests.support.browser import check_accessible, settle
from tests.support.factories import make_dataset, sample_csv
from tests.support.releases import approve_run, download


def test_long_files_become_a_kernel_and_then_a_release(
    page_for, client_for, project, steward, run_jobs
):
    students = pd.read_csv(io.BytesIO(sample_csv()), dtype=str)
    kept = ["student_id", "district", "school", "grade"]
    scores = students.rename(columns={"math_score": "math", "reading_score": "reading"})
    scores = scores.melt(kept, ["math", "reading"], "subject", "score")
    people = students[["student_id", "gender", "low_income"]]
    for name, frame in (("People", people), ("Scores", scores)):
        make_dataset(project, steward, frame.to_csv(index=False).encode(), name=name)
    page = page_for(steward)
    field = page.get_by_label

    def follow(link):
        page.get_by_role("link", name=link, exact=True).first.click()

    def press(button, then):
        page.get_by_role("button", name=button, exact=True).click()
        page.wait_for_url(then)
        run_jobs()

    page.goto(f"/projects/{project.pk}/recipes/new/")
    field("Name of the new dataset").fill("Grade 4")
    field("Start from").select_option(str(Dataset.objects.get(name="Scores").pk))
    field("People", exact=True).check()
    press("Start", "**/recipe/")

    follow("Filter rows")
    field("Column", exact=True).select_option("grade")
    page.get_by_role("checkbox", name=re.compile(r"^4 \(")).check()
    press("Save the step", "**/recipe/")

    follow("Reshape rows to columns")
    page.get_by_role("group", name="One row for each").get_by_label("student_id").check()
    field("With columns for each value of").select_option("subject")
    press("Save the step", "**/recipe/")

    follow("Join a table")
    settle(page)
    field("Key 1 in “Scores”").select_option("student_id")
    field("Key 1 in “People”").select_option("student_id")
    check_accessible(page)
    press("Save the step", "**/recipe/")

    fourth = int((students.grade == "4").sum())
    counts = page.get_by_role("row", name="3. Add the columns of “People”").get_by_role("cell")
    expect(counts).to_contain_text([str(fourth), str(fourth), "0", "0"])
    check_accessible(page)

    follow("Configure a run")
    press("Start the run", "**/runs/*/")
    run = Dataset.objects.get(name="Grade 4").runs.in_full().get()
    package = download(client_for(steward), approve_run(run, steward))
    file = pd.read_csv(io.BytesIO(package["data/synthetic_i1_s1.csv"]))
    assert list(file) == [*kept, "score_math", "score_reading", "gender", "low_income"]
    assert (len(file), set(file.grade)) == (fourth, {4})
