"""A steward who uses a running instance over HTTP."""

import re
from urllib.parse import urlsplit

import requests

from .pages import form_data, parse, text_of
from .services import PATIENCE, wait_for

EMAIL = "steward@example.org"
PASSWORD = "a short walk by the sea"
QUICK = {"imputations": 2, "syntheses": 2}


class Steward:
    def __init__(self, url, pause=0.05):
        self.url, self.pause = url, pause
        self.session = requests.Session()
        self.session.trust_env = False

    def get(self, path, **options):
        return self.session.get(self.url + path, timeout=PATIENCE, **options)

    def post(self, path, data=None, **options):
        token = {"csrfmiddlewaretoken": self.session.cookies["synthweb_csrf"]}
        return self.session.post(self.url + path, (data or {}) | token, timeout=PATIENCE, **options)

    def submit(self, path, selector, changes):
        return self.post(path, form_data(self.get(path), selector) | changes)

    def join(self, link):
        given = {"name": "Sam", "email": EMAIL, "password1": PASSWORD, "password2": PASSWORD}
        self._arrive(self.submit(urlsplit(link).path, "form", given))

    def sign_in(self):
        self._arrive(
            self.submit("/accounts/login/", "form", {"login": EMAIL, "password": PASSWORD})
        )

    def upload(self, content):
        return path_of(self.post(f"{self.project}upload/", files={"file": ("pupils.csv", content)}))

    def start_run(self, dataset, sizes=QUICK):
        page = self.get(f"{dataset}configure/")
        data = form_data(page, "form:has([name=action])")
        data |= {key: n for key in data for name, n in sizes.items() if key.endswith(f"-{name}")}
        page = self.post(f"{dataset}configure/", data | {"action": "run"})
        assert path_of(page).startswith("/runs/"), text_of(page)
        return path_of(page)

    def wait(self, path):
        """Until the page's job has ended, however it ends."""
        if polled := re.search(r"/jobs/[\w-]+/progress/", self.get(path).text):
            wait_for(
                lambda: "HX-Refresh" in self.get(polled[0]).headers, "the job", pause=self.pause
            )
        return self.get(path)

    def finish(self, run):
        page = self.wait(run)
        assert f"{run}utility/" in page.text, text_of(page)

    def approve(self, run):
        reasons = {"reason": "Fit for use.", "override_reason": "Only simulated students."}
        given = reasons | {"decision": "approve"}
        return path_of(self.submit(f"{run}decision/", "form:has([name=seen])", given))

    def links_on(self, path):
        links = (link["href"] for link in parse(self.get(path)).select("a[href^='/']"))
        return sorted(set(links))

    def _arrive(self, page):
        self.project = re.match(r"/projects/[\w-]+/", path_of(page))[0]


def path_of(response):
    assert response.ok, text_of(response)
    return urlsplit(response.url).path
