"""What every reader of a spec, a document or a file in share/ refuses before it costs much."""

import pytest

from capsmith.importer.json_reader import load_json
from capsmith.source import yaml
from capsmith.source.diagnostics import InvalidSource, Source


def test_aliases_may_expand_in_proportion_to_the_file():
    doubling = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(14))
    with pytest.raises(InvalidSource, match="aliases expand"):
        yaml.load_yaml(Source(doubling, "small"))
    assert len(yaml.load_yaml(Source(doubling + "#" * 20_000, "larger"))) == 15


@pytest.mark.parametrize(
    ("load", "item", "limit"),
    [
        (yaml.load_yaml, "[]", "MAX_COLLECTIONS"),
        (load_json, "{}", "MAX_COLLECTIONS"),
        (yaml.load_yaml, "1", "MAX_VALUES"),
    ],
)
def test_a_file_of_too_many_small_things_is_refused(monkeypatch, load, item, limit):
    monkeypatch.setattr(yaml, limit, 100)
    assert len(load(Source(f"[{','.join([item] * 99)}]", "full"))) == 99
    with pytest.raises(InvalidSource, match="holds more than 100"):
        load(Source(f"[{','.join([item] * 100)}]", "over"))


@pytest.mark.parametrize(
    ("load", "start", "item", "count", "refusal"),
    [
        (yaml.load_yaml, "[", "1,", 4_000_100, "4,000,000 keys and values"),
        (yaml.load_yaml, "", "- {a: [1, 2], b: 3}\r\n", 600_000, "4,000,000 keys and values"),
        (yaml.load_yaml, "", "- a: 1\n", 1_000_100, "1,000,000 mappings and lists"),
        (load_json, "[", "1,", 4_000_100, "4,000,000 keys and values"),
        (load_json, "[", "{},", 1_000_100, "1,000,000 mappings and lists"),
    ],
)
def test_a_huge_file_is_refused_before_it_is_built(load, start, item, count, refusal):
    # Reading on would end at the broken last line, or report the line at which the limit was passed.
    with pytest.raises(InvalidSource, match=f"huge:1:1: .* more than {refusal}"):
        load(Source(f"\n{start}{item * count}}}", "huge"))


@pytest.mark.parametrize("load", [yaml.load_yaml, load_json])
def test_punctuation_in_a_long_text_is_not_counted(load):
    assert len(load(Source('{"a": "%s"}' % ("[," * 2_100_000), "text"))["a"]) == 4_200_000
