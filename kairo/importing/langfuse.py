"""Langfuse's prompts, as its API and its export give them: one, a list, or a page of them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from capsmith.importer.json_reader import load_json
from capsmith.source.diagnostics import Source
from capsmith.source.yaml import YamlMap
from kairo.importing.handlebars import Handlebars
from kairo.importing.nodes import Foreign, History, Include, Node, Ref, Role, Value
from kairo.kernel.syntax import NAME, PATH, Scan

_TAG = re.compile(r"\{\{(?!\{)([^{}]*+)\}\}|@@@langfusePrompt:name=([^|@]++)(?:\|(\w+)=([^@]*+))?@@@")
_JINJA = re.compile(r"\{%[-+]?\s*[a-z]+")
_ROLES = {"human": "user", "ai": "assistant", "model": "assistant"}
# Langfuse's `config` is any JSON, and a vendor refuses a request with a parameter that it does not know.
_USUAL_PARAMETERS = {
    *("model", "temperature", "top_p", "top_k", "max_tokens", "max_completion_tokens", "stop", "seed"),
    *("stop_sequences", "frequency_penalty", "presence_penalty", "response_format", "tool_choice"),
    *("parallel_tool_calls", "reasoning_effort", "thinking"),
}


def versions_in(source: Source) -> list[YamlMap]:
    """Empty for JSON of another kind."""
    found = load_json(source)
    if isinstance(found, dict) and "prompt" not in found:
        found = found.get("data", found.get("prompts"))
    listed = found if isinstance(found, list) else [found]
    versions = [one for one in listed if isinstance(one, YamlMap) and isinstance(one.get("name"), str)]
    is_langfuse = any(one.keys() & {"prompt", "versions"} for one in versions)
    return [one if isinstance(one, YamlMap) else YamlMap() for one in listed] if is_langfuse else []


def precedence(version: YamlMap) -> tuple[bool, float]:
    """Langfuse serves the version labelled `production`."""
    number = version.get("version")
    return "production" in _labels(version), number if isinstance(number, int) else 0


def _labels(version: YamlMap) -> list[Any]:
    return labels if isinstance(labels := version.get("labels"), list) else []


class Langfuse:
    def __init__(
        self, prompt: Foreign, lines: list[str], others: Mapping[str, tuple[Foreign, YamlMap]]
    ) -> None:
        """`others` has each prompt that is imported with this one, by its name in Langfuse."""
        self._prompt = prompt
        self._lines = lines
        self._others = others

    def read(self, version: YamlMap) -> None:
        prompt, rest = self._prompt, dict(version)
        prompt.requires_values, prompt.trims = True, False
        prompt.keys["name"] = rest.pop("name")
        match content := rest.pop("prompt", None):
            case str():
                prompt.nodes = list(self._template(content, self._line_of(version, "prompt")))
            case [_, *_]:
                prompt.nodes = [node for message in content for node in self._message(message)]
            case _:
                hint = "a list of prompts has only names: fetch each from /api/public/v2/prompts/NAME"
                prompt.refuse(prompt.line, "'prompt' must be text or a list of messages", hint)
        if isinstance(rest.get("config"), dict):
            parameters = dict(rest.pop("config"))
            if isinstance(parameters.get("tools"), list):
                prompt.keys["tools"] = parameters.pop("tools")
            prompt.keys["parameters"] = parameters
            if unusual := [name for name in parameters if name not in _USUAL_PARAMETERS]:
                message = f"as 'parameters', {', '.join(unusual)} will be sent to the model's vendor"
                hint = "move what only your application reads to 'metadata'"
                prompt.differs(self._line_of(version, "config"), message, hint)
        elif config := rest.pop("config", None):
            prompt.keep(self._line_of(version, "config"), "config", config)
        if isinstance(rest.get("tags"), list):
            prompt.keys["tags"] = rest.pop("tags")
        if labels := [str(label) for label in _labels(version) if label != "latest"]:
            message = f"a file holds no labels, so set {', '.join(labels)} after the sync"
            prompt.leave_out(
                self._line_of(version, "labels"),
                message,
                f"kairo prompts labels set {prompt.key} {labels[0]} --version 1",
            )
        prompt.metadata["langfuse"] = {
            key: value for key, value in rest.items() if value is not None and key != "type"
        }

    def _message(self, message: Any) -> Iterator[Node]:
        prompt = self._prompt
        line = message.position.line if isinstance(message, YamlMap) else prompt.line
        match message:
            case {"role": str(role), "content": str(content)}:
                yield Role(_ROLES.get(role.lower(), role.lower()), line)
                yield from self._template(content, self._line_of(message, "content"))
                read = ("role", "content", "type")
                if rest := [key for key, value in message.items() if key not in read and value is not None]:
                    prompt.leave_out(
                        line, f"a message has only a role and a text, so {', '.join(rest)} is left out"
                    )
            case {"name": str(name)} if "content" not in message:
                yield History(name, line)
            case _:
                prompt.refuse(
                    line, "a message needs a 'role' and text as its 'content', or a placeholder's 'name'"
                )

    def _template(self, text: str, line: int) -> Iterator[Node]:
        """Langfuse fills in plain names, and leaves all else as text."""
        prompt, scan = self._prompt, Scan(text)
        if not scan.faults and "@@@" not in text and any(tag.sigil in ("#", "^") for tag in scan.tags):
            prompt.differs(line, "sections are read as Mustache, which Langfuse's Python SDK does not do")
            prompt.requires_values = False
            yield from Handlebars(prompt, lambda _: None, mustache=True).read(text, line, one_line=True)
            return
        if jinja := _JINJA.search(text):
            hint = "if your application ran it through Jinja, write it as a section"
            prompt.differs(line, f"'{jinja[0]}' stays text, as in Langfuse", hint)
        reached = 0
        for tag in _TAG.finditer(text):
            yield text[reached : tag.start()]
            reached = tag.end()
            name = (tag[1] or "").strip()
            if tag[2]:
                yield from self._dependency(tag, line)
            elif PATH.fullmatch(name):
                if not re.fullmatch(NAME, name):
                    prompt.differs(
                        line,
                        f"'{name}' reaches into a value, so send '{name.partition('.')[0]}' as an object",
                    )
                yield Value(Ref(0, tuple(name.split("."))), line)
            elif re.fullmatch(r"\w[\w ]*", name):
                prompt.refuse(line, f"a template cannot refer to '{name}'", "use letters, digits, _ and -")
            else:
                prompt.differs(
                    line, f"{' '.join(tag[0].split())[:60]} names no variable, and stays text as in Langfuse"
                )
                yield tag[0]
        yield text[reached:]

    def _dependency(self, tag: re.Match[str], line: int) -> Iterator[Node]:
        _, name, by, wanted = tag.groups()
        if name not in self._others:
            hint = "import the folder that holds both, or export this one with its references resolved"
            return self._prompt.refuse(line, f"the prompt '{name}' is not among those imported", hint)
        other, version = self._others[name]
        if by and wanted not in map(str, _labels(version) if by == "label" else [version.get("version")]):
            self._prompt.differs(line, f"this includes '{name}' as it is imported, not its {by} {wanted}")
        yield Include(other, line, "", other.nodes, same_values=True)

    def _line_of(self, owner: YamlMap, key: str) -> int:
        """JSON's reader knows only where an object starts."""
        numbers = range(owner.position.line, len(self._lines) + 1)
        return next((number for number in numbers if f'"{key}"' in self._lines[number - 1]), numbers.start)
