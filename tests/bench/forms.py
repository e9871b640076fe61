"""A spec that shares nothing: each capability has its own input and output, of ten fields each."""

from random import Random

_HEAD = """\
capsmith: 1
service: {name: forms, version: 1.0.0, summary: File forms., handlers: forms.handlers}
permissions: {forms.file: File forms.}
capabilities:
"""
_NOUNS = "account address amount batch code colour count customer due label note order owner price rank"
_KINDS = [
    "string",
    "optional string",
    "{type: string, minLength: 1, maxLength: BOUND, doc: The NOUN as it is printed.}",
    "{type: integer, minimum: 0, maximum: BOUND}",
    "{type: integer, default: BOUND, doc: How many of the NOUN.}",
    "number",
    "{type: boolean, default: false}",
    "datetime",
    "optional date | null",
    "list<string>",
]


def spec_text(capabilities):
    """Names, kinds and bounds are drawn at random, so that few fields are equal."""
    random, nouns = Random(0), _NOUNS.split()
    names = [f"{first}_{second}" for first in nouns for second in nouns]

    def fields(indent):
        return "".join(
            f"{indent}{name}: {random.choice(_KINDS)}\n".replace("NOUN", name.replace("_", " ")).replace(
                "BOUND", str(random.randrange(2, 200))
            )
            for name in random.sample(names, 10)
        )

    return _HEAD + "".join(
        f"  desk{n // 10}.file{n}:\n    summary: File form {n}.\n    access: forms.file\n"
        f"    http: POST /desk{n // 10}/forms{n}/{{id}}\n"
        f"    input:\n      id: {{type: string, maxLength: 200}}\n{fields(' ' * 6)}"
        f"    output:\n      fields:\n{fields(' ' * 8)}"
        for n in range(capabilities)
    )
