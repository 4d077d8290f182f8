"""Every page that the URLs have, found by asking for each."""

import re
from dataclasses import dataclass

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.access.routes import ROUTES
from tests.access.world import url_of

# A page is looked at as the first of these who may see it.
ROLES = ("visitor", "steward", "administrator", "researcher")
# Pages that look different to someone else.
ALSO = [("release", "researcher"), ("release", "researcher yet to accept")]
RENEWAL = re.compile(r'UPDATE "django_session"|BEGIN|COMMIT|SAVEPOINT|RELEASE')
SECTION_LINK = re.compile(r'<a href="\?section=([\w-]+)">')


@dataclass(frozen=True)
class Visit:
    name: str
    role: str
    url: str
    client: Client

    def get(self):
        return self.client.get(self.url)

    def count_queries(self):
        """Without those that renew the session, which come and go with the clock."""
        with CaptureQueriesContext(connection) as queries:
            self.get()
        return sum(not RENEWAL.match(query["sql"]) for query in queries)


def tour(world, names=ROUTES):
    """A visit to each page, and to each section of a dashboard. Downloads are left out."""
    wanted = [
        (name, next(role for role in ROLES if role in readers))
        for name, (readers, *_) in ROUTES.items()
        if readers.intersection(ROLES)
    ]
    wanted = [(name, role) for name, role in [*wanted, *ALSO] if name in names]
    clients = {role: Client() for _, role in wanted}
    for role in clients.keys() - {"visitor"}:
        clients[role].force_login(world.people[role])
    visits = {}
    for name, role in wanted:
        url = url_of(name, world)
        response = clients[role].get(url, follow=True)
        if "Content-Disposition" in response or not response.content.startswith(b"<!doctype"):
            continue
        url = response.redirect_chain[-1][0] if response.redirect_chain else url
        label = f"{response.resolver_match.url_name} as {role}"
        visits.setdefault((url, role), Visit(label, role, url, clients[role]))
        is_empty = 'class="card empty"' in response.text
        for section in [] if is_empty else SECTION_LINK.findall(response.text):
            inner = f"{url}?section={section}"
            visits[inner, role] = Visit(f"{label}, {section}", role, inner, clients[role])
    return list(visits.values())
