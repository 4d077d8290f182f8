"""Something for every URL to show."""

from types import SimpleNamespace

from django.urls import reverse

from jobs.actions import policy, recipes, releases, retention
from jobs.models import Membership, Run
from synthweb.accounts.models import Invitation
from synthweb.engine.prepare.recipe import Recipe, Rename
from synthweb.engine.spec.evidence import Policy
from tests.access.routes import ROUTES, SIGNED_IN
from tests.support import factories
from tests.support.inline import run_jobs
from tests.support.portal import use_portal
from tests.support.releases import approve_run


def make_world(csv=None, **settings):
    """A project with one of everything, and a person in each role. `settings` are its runs'."""
    project = factories.make_project(needs_second_person=False)
    people = {
        role: factories.make_member(project, role.split()[0])
        for role in SIGNED_IN - {"administrator", "steward elsewhere"}
    }
    people["administrator"] = factories.make_user(is_administrator=True)
    people["steward elsewhere"] = factories.make_member(factories.make_project(), "steward")
    steward = people["steward"]
    policy.save_policy(actor=people["administrator"], policy=Policy(), reason="Set.", replaces=0)
    dataset, spec = factories.make_dataset(project, steward, csv), factories.small_spec(**settings)
    run, approved = factories.make_run(dataset, spec), factories.make_run(dataset, spec)
    release = approve_run(approved, people["reviewer"])
    for role in ("researcher", "researcher yet to accept"):
        releases.grant_release(actor=steward, release=release, researcher=people[role])
    releases.accept_terms(actor=people["researcher"], release=release, terms=project.terms)
    renames = [Rename(table="all", column=name, to=f"is_{name}") for name in ("gifted", "homeless")]
    recipe = Recipe(tables=("all",), steps=renames)
    built = recipes.build_dataset(actor=steward, name="Built", recipe=recipe, sources=[dataset])
    run_jobs()
    invited = factories.make_member(project, "researcher")
    invited.set_unusable_password()
    invited.save()
    destroyed = factories.make_dataset(project, steward)
    return SimpleNamespace(
        **use_portal(release, people["researcher"], steward),
        people=people,
        project=project,
        dataset=dataset,
        built=built,
        run=Run.objects.get(pk=run.pk),
        release=release,
        analysis=dataset.analyses.create(stored_analysis={"outcome": "math_score"}),
        invited=Membership.objects.get(user=invited),
        token=Invitation.issue(invited),
        certificate=retention.destroy_dataset(actor=steward, dataset=destroyed),
    )


def url_of(name, world):
    *_, arguments = ROUTES[name]
    given = {key: value(world) if callable(value) else value for key, value in arguments.items()}
    return reverse(name, kwargs=given)
