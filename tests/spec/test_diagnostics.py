import re

from capsmith.source.diagnostics import InvalidSource
from capsmith.spec import parse_spec
from tests.support.cases import assert_expected, each_case
from tests.support.paths import CASES, ROOT


def diagnostics(text):
    try:
        found = parse_spec(text, "spec.yaml").warnings
    except InvalidSource as error:
        found = error.diagnostics
    return "".join(f"{diagnostic}\n" for diagnostic in found)


@each_case("spec")
def test_case(case):
    text = (case / "spec.yaml").read_text("utf-8")
    assert diagnostics(text)
    assert_expected(case, diagnostics(text))
    assert diagnostics("\ufeff" + text.replace("\n", "\r\n")) == diagnostics(text)


def test_the_manual_lists_each_code_that_the_cases_show():
    shown = "".join(path.read_text("utf-8") for path in (CASES / "spec").glob("*/expected.txt"))
    codes = set(re.findall(r"(?:error|warning)\[([a-z-]+)\]", shown))
    assert codes <= set(re.findall("`([a-z-]+)`", (ROOT / "docs" / "spec.md").read_text("utf-8")))
