"""docs/tutorial.md, step by step, through a real server and worker.

`make screenshots` keeps the pictures that it takes.
"""

import io
import json
import os
import re
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import create_account, follow, give_reasons, press, settle
from tests.support.factories import sample_csv

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


@pytest.fixture
def page(instance, new_page):
    page = new_page(instance.url)
    create_account(page, instance.first_link)
    return page


def test_from_a_new_instance_to_a_downloaded_release(page, tmp_path):
    folder, taken = Path(os.environ.get("SCREENSHOTS", tmp_path)), []

    def photograph(name):
        settle(page)
        page.mouse.move(0, 0)
        picture = Image.open(io.BytesIO(page.screenshot(caret="initial")))
        # A palette halves the file. The default method would merge the white and the pale grey.
        small = picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1000)
        small.save(folder / f"{name}.png", optimize=True)
        taken.append(name)

    expect(page.get_by_text("Make your first synthetic release")).to_be_visible()
    photograph("start")
    press(page, "Try with sample data")
    expect(page.get_by_role("link", name="Configure a run")).to_be_visible()
    photograph("profile")

    follow(page, "Configure a run")
    expect(page.get_by_label("Role of school", exact=True)).to_have_value("school")
    photograph("configure")
    press(page, "Start the run")
    expect(page.get_by_role("link", name="Approve or reject")).to_be_visible()
    photograph("verdict")

    for tab in ("Utility", "Risk"):
        page.get_by_label("Sections").get_by_role("link", name=tab).click()
        expect(page.locator(".tabs [aria-current]")).to_have_text(tab)
        photograph(tab.lower())

    follow(page, "Approve or reject")
    expect(page.locator("#unchanged")).to_contain_text("school")
    give_reasons(page)
    photograph("decision")
    page.get_by_role("button", name="Approve the release").dblclick()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Release 1")
    photograph("release")

    with page.expect_download() as download:
        follow(page, "Download the package")
    with zipfile.ZipFile(download.value.path()) as archive:
        files = {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist()}
    listed = json.loads(files["manifest.json"])["files"]
    assert [entry["rows"] for entry in listed] == [10_000] * 20
    assert files[listed[0]["path"]].splitlines()[1].startswith(b"SYN")

    page.get_by_role("link", name="Datasets", exact=True).click()
    follow(page, "Upload a file")
    own = {"name": "Grade 8.csv", "mimeType": "text/csv", "buffer": sample_csv()}
    page.get_by_label("Data file").set_input_files(own)
    press(page, "Upload")
    follow(page, "Configure a run")
    page.get_by_label("Imputations", exact=True).fill("1")
    press(page, "Start the run")
    expect(page.get_by_role("link", name="Approve or reject")).to_be_visible()

    assert re.findall(r"\(images/([\w-]+)\.png\)", TUTORIAL.read_text()) == taken
