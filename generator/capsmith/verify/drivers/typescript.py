import subprocess
from contextlib import contextmanager
from pathlib import Path

from pydantic_core import from_json, to_json

from capsmith.verify.drivers import Driver
from capsmith.verify.host import Host
from capsmith.verify.serving import serving
from capsmith.verify.steps import Answer, Step


@contextmanager
def drive(host: Host) -> Driver:
    def call(step: Step) -> Answer:
        assert node.stdin and node.stdout
        node.stdin.write(to_json({"token": host.token(step), **vars(step)}, ensure_ascii=True) + b"\n")
        node.stdin.flush()
        return Answer(**from_json(node.stdout.readline()))

    command = ["node", str(Path(__file__).with_suffix(".mjs")), host.plan.compiled, host.url]
    with (
        host.portal.wrap_async_context_manager(serving(host)),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as node,
    ):
        yield call
