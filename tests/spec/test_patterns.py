import pytest

from capsmith.runtime.mock.patterns import text_matching
from capsmith.runtime.portable.patterns import for_pydantic, matcher

CASES = [
    (r"^\d{5}$", "12345", "\u0661\u0662\u0663\u0664\u0665"),
    (r"^[\w.-]{1,255}$", "a.b-c_1", "é"),
    (r"^[\w-.]+$", "a-b.c", "a,b"),
    (r"^[.-\w]+$", "a-b.c", "a/b"),
    (r"^[\W_]+$", "é_", "a"),
    (r"^[^\D]\W\D$", "1éa", "1aa"),
    (r"^[a-c-e]+$", "b-e", "d"),
    (r"^[+--]+$", "+,-", "."),
    (r"^[\u0041-\u005A\x30-\x39]+$", "M5", "m"),
    (r"^[a&&b~~]+$", "a&b~", "c"),
    (r"^[^[\]]+$", "a", "a["),
    (r"^[]a]+$", "]a", "b"),
    (r"^{[a-z]{2,}}$", "{ab}", "{a}"),
    (r"^\<a\>\\d\Z", r"<a>\d", "a"),
    (r"^\p{Lu}[\p{L} '-]+$", "Éa d'Öst-中", "éa"),
    (r"^(?<year>\d{4})\z", "2027", "20271"),
]


@pytest.mark.parametrize(("pattern", "good", "bad"), CASES)
def test_a_pattern_means_what_json_schema_says(pattern, good, bad):
    matches = matcher(pattern)
    assert matches(good)
    assert not matches(bad)
    assert matches(text_matching(for_pydantic(pattern), 0, None))
