"""Reads `service.packages`: what the clients and the command line are published as."""

import re

from capsmith.source.yaml import YamlMap
from capsmith.spec import grammar, names
from capsmith.spec.model import Author, Packages
from capsmith.spec.reader import Reader


def read_packages(reader: Reader, service: YamlMap, name: str) -> Packages:
    node = reader.subsection(service, "packages", grammar.PACKAGES)

    def named(key: str, form: grammar.Form, default: str) -> str:
        return str(reader.subsection(node, key, form).get("name", default))

    client = names.package(name).replace("_", "-")
    python = named("python", grammar.PYTHON_PACKAGE, client)
    cli = named("cli", grammar.PYTHON_PACKAGE, f"{python.removesuffix('-api')}-cli")
    if _as_pip_reads(cli) == _as_pip_reads(python):
        reader.error(node.at("cli"), "bad-name", f"'{cli}' is the Python client's name", f"try '{cli}-cli'")
    links = {
        label: reader.value(url, grammar.LINK, position, f"the link '{label}'")
        for label, url, position in reader.entries(node.get("links"), "link", grammar.LINK_LABEL)
    }
    return Packages(
        python=python,
        typescript=named("typescript", grammar.NPM_PACKAGE, client),
        cli=cli,
        named=frozenset(node.keys() & {"python", "typescript", "cli"}),
        license=_license(reader, node),
        authors=_authors(reader, node),
        links=tuple(links.items()),
    )


def _as_pip_reads(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _license(reader: Reader, node: YamlMap) -> str | None:
    if "license" not in node:
        return None
    from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

    try:
        return canonicalize_license_expression(node["license"])
    except InvalidLicenseExpression:
        hint = "write MIT, Apache-2.0 or the like; for terms of your own, LicenseRef-Proprietary"
        reader.error(node.at("license"), "bad-value", "'license' must be an SPDX expression", hint)
        return None


def _authors(reader: Reader, node: YamlMap) -> tuple[Author, ...]:
    authors = []
    for text in reader.items(node.get("authors"), grammar.AUTHOR, "an author"):
        name, _, email = text.partition("<")
        authors.append(Author(name.strip(), email.removesuffix(">") or None))
    return tuple(authors)
