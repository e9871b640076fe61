"""model_policies.yaml: named needs, so that a prompt says what it needs and never which model."""

from dataclasses import dataclass
from datetime import date

from capsmith.source.diagnostics import Position, Source
from kairo.catalogue.facts import CAPABILITIES, Catalogue, UnknownName
from kairo.catalogue.routing import AmbiguousName, Need, Routing, retirement_notice, route
from kairo.yaml_entries import Entry


@dataclass(frozen=True)
class Policy:
    key: str
    need: Need
    position: Position

    def route(self, catalogue: Catalogue, as_of: date) -> Routing:
        """A wrong name in a policy is not the caller's mistake, so here it is an answer, not an error."""
        try:
            return route(catalogue, self.need, as_of)
        except (UnknownName, AmbiguousName) as error:
            return Routing(None, str(error), [], [], [])


def read_policies(source: Source) -> dict[str, Policy]:
    top = Entry.document(source, "the file of model policies")
    policies = {}
    for key, value in top.map.items():
        if key == "version" and not isinstance(value, dict):
            top.check_version()
            continue
        top.check_name(key, top.map.at_key(key))
        entry = top.entry(key, f"the policy '{key}'")
        entry.keys(optional=["require", "min_context", "vendor", "local_only", "model", "models"])
        if "models" in entry and "model" in entry:
            entry.error("models", "contradiction", "give 'model' or 'models', not both")
        if entry.map.get("models") == []:
            entry.error("models", "missing-key", "'models' needs at least one model")
        need = Need(
            require=tuple(entry.choices("require", CAPABILITIES)),
            min_context=entry.count("min_context"),
            vendor=entry.name("vendor") or None,
            local_only=entry.flag("local_only"),
            model=entry.name("model") or None,
            models=tuple(name for name, _ in entry.words("models")),
        )
        policies[key] = Policy(key, need, top.map.at_key(key))
    return policies


def check_policy(policy: Policy, catalogue: Catalogue, today: date, source: Source) -> None:
    routing = policy.route(catalogue, today)
    if routing.selected is None:
        message = f"nothing satisfies the policy '{policy.key}'"
        source.error(policy.position, "unsatisfied-policy", message, routing.reason)
        return
    for model, check, reason in routing.excluded if policy.need.models else ():
        if check != "model":
            message = f"the policy '{policy.key}' lists {model}, which fails the {check} check: {reason}"
            source.warning(policy.position, "unusable-model", message)
    if notice := retirement_notice(routing.selected, today):
        source.warning(policy.position, "retiring-model", f"the model of the policy '{policy.key}', {notice}")
