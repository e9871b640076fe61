"""Checks how a prompt's steps lead to each other."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from kairo.declarations.steps import WrittenStep
from kairo.kernel.steps import END
from kairo.yaml_entries import one_of


def check_flow(steps: list[WrittenStep], is_workflow: bool) -> list[WrittenStep]:
    """Return the steps so that each comes after all those that can run before it."""
    for place, step in enumerate(steps):
        step.bit = 1 << place
        step.after = step.bit - 1
    by_key = {step.key: step for step in steps}
    if END in by_key:
        by_key[END].entry.error("key", "bad-name", f"'{END}' ends a workflow, so no step can be called that")
    leads_to: dict[str, list[str]] = {step.key: [] for step in steps}
    for step in steps:
        for target, position in step.targets:
            if not is_workflow:
                hint = "set execution_mode: workflow"
                step.entry.source.error(position, "needs-workflow", "only a workflow can branch", hint)
            elif target in by_key:
                leads_to[step.key].append(target)
            elif target != END:
                hint = one_of(target, by_key)
                step.entry.source.error(position, "unknown-step", f"there is no step '{target}'", hint)
    if not is_workflow or not steps or len(by_key) < len(steps):
        return steps

    chosen_by: dict[str, set[str]] = {key: set() for key in by_key}
    for key, targets in leads_to.items():
        for target in targets:
            chosen_by[target].add(key)
    for step, below in pairwise(steps):
        if "next" not in step.content:
            leads_to[step.key].append(below.key)
            failure = any(by_key[key].content.get("on_failure") == below.key for key in chosen_by[below.key])
            if failure or chosen_by[step.key] & chosen_by[below.key]:
                message = f"'{step.key}' would run on into '{below.key}', which is another branch"
                step.entry.error("key", "falls-through", message, f"give it a 'next': a step, or {END}")

    try:
        order = list(TopologicalSorter(leads_to).static_order())[::-1]
    except CycleError as error:
        cycle = error.args[1][::-1]
        by_key[cycle[-2]].entry.error("next", "cycle", f"the steps form a cycle: {' -> '.join(cycle)}")
        return steps
    reached = {steps[0].key}
    after = dict.fromkeys(order, 0)
    for key in order:
        if key in reached:
            reached.update(leads_to[key])
            by_key[key].after = after[key]
            for target in leads_to[key]:
                after[target] |= after[key] | by_key[key].bit
        else:
            entry = by_key[key].entry
            entry.source.warning(entry.map.at("key"), "unreachable-step", f"nothing leads to '{key}'")
    return [by_key[key] for key in order]
