"""Reads models.yaml.

A wrong shape refuses the whole file. Entries that only contradict each other, or lack a source, are kept
and listed in `Catalogue.mistakes`, so that the catalogue can still be shown.
"""

from typing import get_args

from capsmith.source.diagnostics import InvalidSource, Source
from kairo.catalogue.facts import CAPABILITIES, Catalogue, FactSource, Inference, Model, Status, Vendor
from kairo.yaml_entries import VARIABLE_NAME, Entry, claim_name, one_of, without_excerpts

_MODEL_KEYS = (
    *("native_id", "aliases", "status", "retires_on"),
    *("context_window", "max_input", "max_output", "source", "note"),
)


def read_catalogue(source: Source) -> Catalogue:
    reader = _Reader(source)
    try:
        catalogue = reader.read()
        source.raise_if_failed()
    except InvalidSource as error:
        raise InvalidSource(without_excerpts([*error.diagnostics, *reader.mistakes.diagnostics])) from None
    return catalogue


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.mistakes = Source("", source.path)
        self.vendor_lines: dict[str, int] = {}
        self.name_lines: dict[str, int] = {}
        self.by_name: dict[str, list[Model]] = {}

    def read(self) -> Catalogue:
        top = Entry.document(self.source, "the catalogue").keys(["vendors", "models"], ["version", "source"])
        top.check_version()
        vendors = tuple(map(self._vendor, top.entries("vendors", "a vendor")))
        shared = _fact_source(top)
        models = tuple(self._model(entry, shared) for entry in top.entries("models", "a model"))
        return Catalogue(self.source.path, vendors, models, self.by_name, tuple(self.mistakes.diagnostics))

    def _vendor(self, entry: Entry) -> Vendor:
        entry.keys(["id", "inference"], ["title", "credential_env"])
        name, variable = entry.name("id"), entry.text("credential_env").strip()
        claim_name(self.mistakes, self.vendor_lines, name, entry.map.at("id"), "duplicate-vendor")
        if variable and not VARIABLE_NAME.fullmatch(variable):
            message = "'credential_env' must be the name of a variable, in upper case"
            entry.error("credential_env", "bad-name", message, "write ACME_API_KEY, never the key itself")
        inference: Inference = entry.choice("inference", get_args(Inference)) or "remote"
        return Vendor(name, entry.text("title") or name, inference, variable or None)

    def _model(self, entry: Entry, shared: FactSource | None) -> Model:
        entry.keys(["id", "vendor", "capabilities"], _MODEL_KEYS)
        name = entry.name("id")
        aliases = {alias: position for alias, position in entry.words("aliases") if alias != name}
        model = Model(
            id=name,
            vendor=entry.name("vendor"),
            native_id=entry.text("native_id").strip() or name,
            aliases=tuple(aliases),
            capabilities=tuple(dict.fromkeys(entry.choices("capabilities", CAPABILITIES))),
            status=entry.choice("status", get_args(Status)) or "available",
            retires_on=entry.day("retires_on"),
            context_window=entry.count("context_window"),
            max_input=entry.count("max_input"),
            max_output=entry.count("max_output"),
            source=_fact_source(entry) or shared,
            note=entry.text("note").strip() or None,
        )
        claim_name(self.mistakes, self.name_lines, name, entry.map.at("id"), "duplicate-id")
        for alias, position in aliases.items():
            entry.check_name(alias, position)
            claim_name(self.mistakes, self.name_lines, alias, position, "duplicate-alias")
        for known_as in (name, *aliases):
            self.by_name.setdefault(known_as, []).append(model)
        if model.vendor and model.vendor not in self.vendor_lines:
            message = f"the vendor '{model.vendor}' is not declared"
            hint = one_of(model.vendor, self.vendor_lines)
            self.mistakes.error(entry.map.at("vendor"), "undeclared-vendor", message, hint)
        if model.source is None and "source" not in entry:
            hint = "add source: {reference: ..., checked: YYYY-MM-DD}, here or at the top of the file"
            self.mistakes.error(entry.map.position, "missing-source", f"'{name}' has no source", hint)
        if model.max_input and model.context_window and model.max_input > model.context_window:
            entry.error("max_input", "contradiction", "'max_input' is larger than 'context_window'")
        return model


def _fact_source(owner: Entry) -> FactSource | None:
    if "source" not in owner:
        return None
    entry = owner.entry("source", "a source").keys(["reference", "checked"])
    reference, checked = entry.text("reference").strip(), entry.day("checked")
    if "reference" in entry and not reference:
        entry.error("reference", "missing-key", "'reference' must say where the facts come from")
    return FactSource(reference, checked, entry.map.at("checked")) if checked else None
