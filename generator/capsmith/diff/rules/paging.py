"""Rules for `paging`."""

from capsmith.diff.pairs import CapabilityPair
from capsmith.diff.rule import CLI, CLIENTS, PYTHON, Notes, Rules
from capsmith.runtime.portable.wire import Paging
from capsmith.spec import grammar
from capsmith.spec.paging import as_declared

rule = Rules("Paging")


def _plans(pair: CapabilityPair) -> tuple[Paging | None, Paging | None]:
    """Another shape has a rule of its own."""
    same_shape = pair.old.shape == pair.new.shape
    return (pair.old.http.wire.paging, pair.new.http.wire.paging) if same_shape else (None, None)


@rule("safe", "capability.paging", CLIENTS | CLI)
def paging_added(pair: CapabilityPair) -> Notes:
    """Clients can go through a capability's pages. The output's fields stay where they were."""
    old, new = _plans(pair)
    if new and not old and new.items:
        yield f"{pair.subject} now pages by {new.by}."


@rule("breaking", "capability.paging", PYTHON)
def list_paged(pair: CapabilityPair) -> Notes:
    """An output that is a list gains `paging`, so Python gives a page in its place."""
    old, new = _plans(pair)
    if new and not old and not new.items:
        yield f"{pair.subject} now pages by {new.by}, so its list is the page's items."


@rule("breaking", "capability.paging", CLIENTS | CLI)
def paging_removed(pair: CapabilityPair) -> Notes:
    """Clients and `--all` no longer go through a capability's pages."""
    old, new = _plans(pair)
    if old and not new:
        yield f"{pair.subject} no longer pages."


@rule("unclear", " ".join(f"paging.{key}" for key in grammar.PAGING.keys), CLIENTS | CLI)
def paging_changed(pair: CapabilityPair) -> Notes:
    """The next page is found in another way. Older clients go on using the old one."""
    old, new = (as_declared(plan) if plan else {} for plan in _plans(pair))
    if old and new and old != new:
        keys = [key for key in old | new if old.get(key) != new.get(key)]
        changes = (f"{key} from {old.get(key, 'none')} to {new.get(key, 'none')}" for key in keys)
        yield f"The paging of {pair.subject} changes: {', '.join(changes)}."
