import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capsmith.runtime.limits import Limits
from capsmith.runtime.portable.errors import TooLarge

texts = st.text('[]{}"\\a', max_size=4)
documents = st.recursive(
    texts, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3)
)


def depth(value):
    if isinstance(value, str):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)


@given(documents)
def test_nesting_is_counted_exactly_whatever_the_strings_hold(document):
    document = [[document]]
    content = json.dumps(document).encode()
    assert Limits(depth=depth(document)).parse(content) == document
    with pytest.raises(TooLarge):
        Limits(depth=depth(document) - 1).parse(content)


def test_a_document_deeper_than_any_parser_takes_is_refused():
    document = []
    for _ in range(5000):
        document = [document]
    with pytest.raises(TooLarge):
        Limits().check_depth(document)
