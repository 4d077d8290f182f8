from synthweb.engine.plan.summary import Finding, merge_alike


def skip(column, source):
    text = f"{column} is blank where {source} is “No”."
    return Finding(kind="skip", columns=(source, column), text=text)


def test_columns_that_are_skipped_for_one_reason_share_a_line():
    findings = [skip("hours", "works"), skip("brand", "smokes"), skip("pay", "works")]
    assert [finding.text for finding in merge_alike(findings)] == [
        "Each of hours, pay is blank where works is “No”.",
        "brand is blank where smokes is “No”.",
    ]
