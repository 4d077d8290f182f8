"""The audit, at a size that can only catch gross faults. The benchmark runs it at length."""

import pytest

from benchmarks.privacy_audit import Weakened, audit_synthesis, audit_validation
from synthweb.engine.privacy.noise import Curator

pytestmark = pytest.mark.usefixtures("repeatable_noise")


def test_a_person_with_many_rows_is_hidden_and_would_not_be_without_the_bound():
    assert audit_synthesis("mst", 1, 200, target_rows=20) < 1
    assert audit_synthesis("mst", 1, 200, Curator, 20, bounded=False) > 1


def test_too_little_noise_is_caught():
    assert audit_synthesis("histogram", 1, 300) < 1
    assert audit_synthesis("histogram", 1, 300, Weakened) > 1


def test_validation_hides_a_person_with_absurd_values():
    assert audit_validation(1, 500) < 1
    assert audit_validation(1, 1500, Weakened) > 1
