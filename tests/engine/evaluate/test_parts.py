from benchmarks.evidence import as_table
from synthweb.engine.evaluate import Report, evaluate_run
from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.run import REPORT
from synthweb.engine.pipeline.steps import Stage
from tests.support.evidence import pupil_spec, pupils


def test_the_report_made_in_steps_is_the_report_made_at_once():
    spec = pupil_spec(None, imputations=2, syntheses=2, cycles=1)
    run = run_locally(as_table(pupils(1, 800, 60)), spec, 1, skip=[Stage.PACKAGE])
    in_steps = run.load(REPORT, Report)
    assert in_steps.alternatives
    assert in_steps == evaluate_run(run, lambda done: None)
