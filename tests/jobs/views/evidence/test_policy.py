import pytest
from django.urls import reverse

from jobs import gate, policies
from jobs.actions.policy import save_policy
from jobs.actions.reviews import approve
from jobs.models import AuditEvent, PolicyVersion, Run
from jobs.states import Refused
from synthweb.engine.evaluate.catalogue import CHECKS, threshold_of
from synthweb.engine.spec.evidence import Policy, Threshold
from tests.support import factories
from tests.support.pages import form_data, text_of
from tests.support.releases import approve_run

URL = "/policy/"


@pytest.fixture
def save(administrator, client_for):
    client = client_for(administrator)
    drawn = form_data(client.get(URL), "main form")
    return lambda **changes: client.post(URL, drawn | {"reason": "Minute 3."} | changes)


def test_saving_adds_a_version_with_only_what_was_changed(save):
    assert save(voting_fail="20", means_fail="", small_group="16").status_code == 302
    version = PolicyVersion.objects.in_force()
    changed = {"voting": Threshold(warn=0.1, fail=0.2), "means": Threshold(warn=0.05)}
    assert version.policy.thresholds == {n: threshold_of(n, Policy()) for n in CHECKS} | changed
    assert (version.number, version.policy.small_group) == (1, 16)
    assert AuditEvent.objects.filter(action="policy.saved").count() == 1


@pytest.mark.parametrize(
    "changes",
    [{"voting_fail": "5"}, {"voting_warn": "nan"}, {"levels_warn": "0.5"}, {"reason": ""}],
)
def test_a_bad_limit_saves_nothing(save, changes):
    assert "Nothing was saved" in text_of(save(**changes))
    assert not PolicyVersion.objects.exists()


def test_two_edits_of_one_version_do_not_overwrite_each_other(save):
    save(voting_fail="20")
    save(voting_fail="30")
    assert PolicyVersion.objects.get().policy.thresholds["voting"].fail == 0.2


def test_a_new_policy_judges_undecided_runs_and_leaves_decided_ones(
    finished_run, reviewer, administrator
):
    decided = factories.make_run(finished_run.dataset)
    approve_run(decided, reviewer)
    seen = str(policies.hashes_of(finished_run))
    assert gate.blockers(finished_run) == []
    save_policy(actor=administrator, policy=Policy(small_group=20), reason="Law.", replaces=0)
    assert "Run again" in gate.blockers(finished_run)[0]
    assert gate.blockers(Run.objects.get(pk=decided.pk)) == []
    with pytest.raises(Refused, match="policy changed"):
        approve(actor=reviewer, run=finished_run, seen=seen, reason="Fine.", override_reason="So.")


def test_a_configuration_cannot_bring_its_own_policy(dataset):
    lax = factories.small_spec(evidence={"policy": {"thresholds": {"copies": {"warn": 1}}}})
    assert gate.spec_to_run(dataset, lax).evidence.policy == Policy()


def test_staff_read_an_earlier_version(save, reviewer, client_for):
    save(small_group="16")
    response = client_for(reviewer).get(reverse("policy_version", args=[1]))
    assert form_data(response, "main form")["small_group"] == ["16"]
    assert "Save as version" not in text_of(response)
