"""What each handler must look like, in a form that mypy holds against the real ones."""

import jinja2

from capsmith.emit.python_source import wrapped
from capsmith.emit.surfaces.python.annotations import Annotations, import_block
from capsmith.spec.model import Capability, Spec
from capsmith.spec.python_names import python_name


def contract_file(spec: Spec, environment: jinja2.Environment) -> dict[str, str]:
    if spec.service.handlers is None or not spec.groups:
        return {}
    annotations = Annotations(spec)
    annotations.used |= {"TYPE_CHECKING", "Protocol"}
    methods = {
        python_name(group): [_method(annotations, capability) for capability in group.capabilities]
        for group in spec.groups.values()
    }
    imports = import_block(
        annotations.standard_imports(),
        ["from capsmith.runtime import Context"],
        [annotations.models_import("."), annotations.core_import(".")],
    )
    return {
        "contract.py": environment.get_template("contract.py.jinja").render(imports=imports, methods=methods)
    }


def _method(annotations: Annotations, capability: Capability) -> str:
    output = "None" if capability.output is None else annotations.of(capability.output)
    if capability.shape == "stream":
        result = f"{annotations.use('Iterable')}[{output}] | {annotations.use('AsyncIterable')}[{output}]"
    else:
        result = f"{annotations.use('Awaitable')}[{output}] | {output}"
    arguments = f"self, ctx: Context, request: {annotations.model(capability.input_name)}, /"
    return wrapped(f"def {capability.handler}(", [arguments], f") -> {result}: ...", 4)
