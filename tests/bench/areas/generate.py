import itertools
import shutil
import sys

from tests.bench.forms import spec_text
from tests.bench.measuring import Row, medians, peak_memory, run, sizes
from tests.bench.peers import openapi_python_client
from tests.support.paths import BIN, ROOT

PEER = "openapi-python-client"
TARGETS = {200: 3, 1000: 5}
ONE_EDIT_TARGETS = {200: 4, 1000: 8}
SLOW_SECONDS = 8
DOCUMENTS = {
    "Langfuse": ROOT.parent / "shared/data/openapi/langfuse.yaml",
    "GitHub": ROOT / ".tools/bench/node_modules/@octokit/openapi/generated/api.github.com.json",
    "Stripe": ROOT.parent / "shared/data/openapi-large/stripe.yaml",
}
# Without it the peer stops at Stripe's enum of time zones, and advises this.
PEER_SETTINGS = {"Stripe": "literal_enums: true\n"}


def rows(folder):
    for count in sizes(20, 200, 1000, large=10_000):
        yield from _generating(folder / str(count), count)
    for name, document in DOCUMENTS.items():
        if document.exists():
            yield _importing(folder / name, name, document)
        else:
            print(f"{name}'s API is left out: {document} is absent.", file=sys.stderr)


def _once_if_slow(measure):
    """Rounds would add minutes, and change such a figure little."""
    last = 0

    def measured():
        nonlocal last
        if last < SLOW_SECONDS:
            last = measure()
        return last

    return measured


def _generating(folder, count):
    spec, text, edits = folder / "spec/capabilities.yaml", spec_text(count), itertools.count(201)
    spec.parent.mkdir(parents=True)
    (folder / "old.yaml").write_text(text)
    spec.write_text(text)

    def capsmith(*arguments):
        return run(BIN / "capsmith", *arguments, cwd=folder, statuses=(0, 1) if "diff" in arguments else (0,))

    def cold():
        shutil.rmtree(folder / "generated", ignore_errors=True)
        return capsmith("generate").seconds

    def after_an_edit():
        spec.write_text(text.replace("maxLength: 200", f"maxLength: {next(edits)}", 1))
        return capsmith("generate").seconds

    def peer():
        shutil.rmtree(folder / "peer", ignore_errors=True)
        return run(*openapi_python_client("generated/openapi.json", "peer"), cwd=folder).seconds

    whole, edited, check, diff, theirs = medians(
        cold,
        after_an_edit,
        lambda: capsmith("check").seconds,
        lambda: capsmith("diff", "old.yaml").seconds,
        _once_if_slow(peer),
        slow=count > 1000,
    )
    yield Row(
        f"Generate everything, cold, {count:,} capabilities",
        PEER,
        [whole, theirs],
        "s",
        TARGETS.get(count, 2),
    )
    if count >= 200:
        yield Row(
            f"Generate after one edit, {count:,}", PEER, [edited, theirs], "s", ONE_EDIT_TARGETS.get(count)
        )
        yield Row(f"`check`, {count:,}", PEER, [check, theirs], "s")
    if count >= 1000:
        yield Row(f"`diff`, {count:,}", "our cold generate", [diff, whole], "s", ceiling=0.25)
        shutil.rmtree(folder / "generated")
        costs = [peak_memory(BIN / "capsmith", "generate", cwd=folder), 500e6 * count / 1000]
        yield Row(f"Peak memory of generate, {count:,}", "the budget", costs, "MB", ceiling=1)


def _importing(folder, name, document):
    def afresh():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()

    def ours():
        afresh()
        commands = (("import", document, "--name", name.lower()), ("generate",))
        return sum(run(BIN / "capsmith", *command, cwd=folder).seconds for command in commands)

    def peer():
        afresh()
        command = openapi_python_client(document, "peer")
        if name in PEER_SETTINGS:
            (folder / "settings.yaml").write_text(PEER_SETTINGS[name])
            command += ("--config", "settings.yaml")
        # For GitHub it writes all its files, then fails to format one of them.
        seconds = run(*command, cwd=folder, statuses=(0, 1)).seconds
        assert (folder / "peer/client.py").exists(), f"{PEER} wrote no client for {name}"
        return seconds

    return Row(f"Import and generate {name}'s API", PEER, medians(ours, _once_if_slow(peer)), "s", 3)
