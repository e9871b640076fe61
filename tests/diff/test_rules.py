from capsmith.diff import review
from capsmith.diff.rules import GROUPS, RULES
from capsmith.diff.rules_page import rules_page
from capsmith.spec import grammar, load_spec
from tests.support.cases import assert_expected, each_case
from tests.support.paths import CASES, ROOT

TYPE_FORMS = {form.name for form in (*grammar.TYPE_FORMS.values(), *grammar.FIELD_FORMS.values())}
# The version has one value, `service` and `include` only hold others, and `accept` is the review's own.
NOT_COMPARED = {"spec.include", "spec.capsmith", "spec.service", "spec.accept"}


def findings(case, old="old.yaml", new="new.yaml"):
    return review(load_spec(case / old), load_spec(case / new)).findings


def summary(finding):
    line = f"old:{finding.old_position.line}" if finding.old_position else f"new:{finding.position.line}"
    reach = f"[{' '.join(finding.surfaces)}] [{' '.join(finding.capabilities)}]"
    return f"{line} {finding.verdict} {finding.rule.id} {reach}\n  {finding.message}\n"


@each_case("diff")
def test_case(case):
    assert_expected(case, "".join(map(summary, findings(case))))
    assert findings(case, new="old.yaml") == ()
    assert bool(findings(case, "new.yaml", "old.yaml")) == bool(findings(case))


def test_each_rule_has_a_case_in_which_it_fires():
    assert len(RULES) == sum(map(len, GROUPS))
    for name in RULES:
        assert name in {finding.rule.id for finding in findings(CASES / "diff" / name.lower())}


def test_each_key_of_the_language_has_a_rule():
    keys = {
        f"{'type' if form.name in TYPE_FORMS else form.name}.{key}"
        for form in grammar.FORMS
        for key in form.keys
    }
    assert {key for rule in RULES.values() for key in rule.keys} == keys - NOT_COMPARED


def test_the_rules_page_is_current():
    page = (ROOT / "docs" / "review-rules.md").read_text("utf-8")
    assert page == rules_page() + "\n", "run: python -m capsmith.diff.rules_page > docs/review-rules.md"
