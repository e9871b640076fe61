"""Ranks capabilities for a few words, by what they act on and by what they do to it.

Plain BM25 cannot tell that "rename a playlist" wants `PUT /playlists/{id}`, and not one of the many routes
below it. So the verb is matched against the method, and a capability loses by each thing in its route that
the query does not mention.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from capsmith.runtime.search.entry import Entry
from capsmith.runtime.search.queries import Query, QueryReader
from capsmith.runtime.search.vocabulary import FILLER, NAMED_ACTIONS
from capsmith.runtime.search.words import stems, words

_MOST_CHARACTERS = 1_000
_PLACEHOLDER = re.compile(r"\{[^}]*\}")
_FORMAT = re.compile(r"[./](?:json|xml)$")
_ROUTE = re.compile(r"(?:([a-z]+)\s+)?(?:https?://[^/\s]+)?(/[^\s?#]*)\S*")

# What a word counts for, by where it stands.
_NAME, _SUMMARY, _FIELD, _DOC = 1.0, 0.9, 0.3, 0.3
# What the rest adds, where a rare word in a name gives about 1.
_ACTION, _SUBJECT, _COVERAGE, _PAIR, _DEPRECATED = 0.7, 0.25, 0.45, 0.15, -0.15
_FLOOR = 0.5  # What the commonest word is still worth, beside the rarest.
_QUOTE, _EXACT = 1.0, 100.0


@dataclass(slots=True)
class _Document:
    entry: Entry
    actions: dict[str, float]
    subject: set[str]  # What the route ends in.
    things: dict[str, float]  # Each stem of the route, with its share of the route's meaning.
    pairs: set[tuple[str, str]]
    summary: str  # Its words, with a space round each.


class Index:
    def __init__(self, entries: Sequence[Entry]) -> None:
        texts = [_texts(entry) for entry in entries]
        self._stems = stems(word for parts in texts for part in parts for word in part)
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        for at, parts in enumerate(texts):
            for weight, part in zip((_NAME, _NAME, _SUMMARY, _FIELD, _DOC), parts, strict=True):
                for stem in set(self._stemmed(part)):
                    known = self._postings[stem].get(at, 0.0)
                    self._postings[stem][at] = max(known, weight) + min(known, weight) / 10
        # Weighted, so that a word is not common for being in many a long description.
        self._rarity = {
            stem: math.log(1 + len(entries) / sum(min(1, weight) ** 2 for weight in found.values()) / 2)
            / math.log(1 + len(entries) / 2)
            for stem, found in self._postings.items()
        }
        self._reader = QueryReader(self._postings)
        self._documents = [self._document(entry, parts) for entry, parts in zip(entries, texts, strict=True)]
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for at, entry in enumerate(entries):
            for name in {"".join(words(name)) for name in (entry.name, entry.tool, entry.command) if name}:
                self._by_name[name].append(at)

    def search(self, text: str) -> list[Entry]:
        text = text[:_MOST_CHARACTERS].strip()
        query = self._reader.read(text)
        scores: dict[int, float] = defaultdict(float)
        for term in query.terms:
            for at, score in self._matches(term).items():
                scores[at] += score
        if not scores:  # A verb alone finds what does it.
            asked = {action for action, weight in query.actions.items() if weight == 1}
            for at, document in enumerate(self._documents):
                if any(document.actions.get(action) == 1 for action in asked):
                    scores[at] = 0
        quoted = _spaced(text)
        for at in scores:
            document = self._documents[at]
            scores[at] += _fit(document, query)
            if quoted.count(" ") > 2 and quoted in document.summary:
                scores[at] += _QUOTE * len(quoted) / len(document.summary)
        for at in self._by_name.get("".join(words(text)), ()):
            scores[at] += _EXACT
        if route := _ROUTE.fullmatch(text.lower()):
            for at, document in enumerate(self._documents):
                if closeness := _route_match(document.entry, route[1], route[2]):
                    scores[at] += _EXACT * closeness
        return [self._documents[at].entry for at in sorted(scores, key=lambda at: (-scores[at], at))]

    def _stemmed(self, known: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self._stems.__getitem__, known))

    def _document(self, entry: Entry, parts: Sequence[list[str]]) -> _Document:
        name, route, summary = parts[:3]
        path = entry.http.partition(" ")[2] if entry.http else entry.name.replace(".", "/")
        steps = [[word for word in _content(step) if word not in NAMED_ACTIONS] for step in _steps(path)]
        steps = [step for step in steps if step] or [name]
        weights = {
            stem: self._rarity.get(stem, 0) * (1 if step is steps[-1] else 0.6)
            for step in steps
            for stem in self._stemmed(step)
        }
        total = sum(weights.values()) or 1
        return _Document(
            entry,
            _actions_of(entry, name, summary),
            set(self._stemmed(steps[-1])),
            {stem: weight / total for stem, weight in weights.items()},
            {pair for part in (name, route, summary) for pair in pairwise(self._stemmed(part))},
            _spaced(entry.summary),
        )

    def _matches(self, term: dict[str, float]) -> dict[int, float]:
        known = {stem: closeness for stem, closeness in term.items() if stem in self._postings}
        # Where the API has the word itself, a synonym gains nothing by being rarer: "task" is not `job`.
        ceiling = min([1, *(self._rarity[stem] for stem, closeness in known.items() if closeness == 1)])
        best: dict[int, float] = {}
        for stem, closeness in known.items():
            rarity = min(ceiling if closeness < 1 else 1, self._rarity[stem])
            postings = self._postings[stem]
            # A word that no name or summary has is best matched by a field or a doc.
            lift = 1 / math.sqrt(min(1, max(postings.values())))
            worth = closeness * lift * (_FLOOR + (1 - _FLOOR) * rarity)
            for at, weight in postings.items():
                if worth * weight > best.get(at, 0):
                    best[at] = worth * weight
        return best


def _texts(entry: Entry) -> list[list[str]]:
    route = _PLACEHOLDER.sub(" ", (entry.http or "").partition(" ")[2])
    name = _content(entry.name)
    name += [word for word in _content(f"{entry.tool or ''} {entry.command or ''}") if word not in name]
    return [name, *map(_content, (route, entry.summary, entry.fields, entry.doc))]


def _content(text: str) -> list[str]:
    return [word for word in words(text) if word not in FILLER]


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def _steps(path: str) -> list[str]:
    return re.split("[/.:]", _FORMAT.sub("", _PLACEHOLDER.sub("", path)))


def _actions_of(entry: Entry, name: list[str], summary: list[str]) -> dict[str, float]:
    """How well it answers a request to list, get, create, update or delete."""
    method, _, path = (entry.http or "").partition(" ")
    verbs = [*(word.removesuffix("s") for word in summary[:1]), *name]  # "Removes a user."
    named = next((NAMED_ACTIONS[word][0] for word in verbs if word in NAMED_ACTIONS), None)
    of_one = path.endswith("}")
    if entry.effect == "read":
        if entry.many or named == "list":
            return {"list": 1, "get": 0.5}
        return {"get": 1, "list": 0.3 if of_one else 0.8}
    if method == "DELETE" or entry.effect == "destroy" or named == "delete":
        return {"delete": 1}
    if method == "PUT":
        return {"update": 1, "create": 1 if named == "create" else 0.7}
    if method == "PATCH" or named == "update":
        return {"update": 1}
    if named == "create":
        return {"create": 1, "update": 0.3}
    if named in ("get", "list"):  # A POST that only reads.
        return {"get": 0.9, "list": 0.9}
    return {"update": 1, "create": 0.4} if of_one else {"create": 0.7, "update": 0.6, "delete": 0.3}


def _fit(document: _Document, query: Query) -> float:
    score = (_DEPRECATED if document.entry.deprecated else 0) + _PAIR * len(query.pairs & document.pairs)
    if query.actions:
        score += _ACTION * max(query.actions.get(name, 0) * fit for name, fit in document.actions.items())
    for stem in document.things.keys() & query.said.keys():
        score += _COVERAGE * document.things[stem] * query.said[stem]
        if stem in document.subject:
            score += _SUBJECT * query.wanted[stem] / len(document.subject)
    return score


def _route_match(entry: Entry, method: str | None, path: str) -> float:
    """Above 0 if the path, with values or placeholders, is the route or its end. More for fewer guesses."""
    own_method, _, route = (entry.http or "").lower().partition(" ")
    given, own = path.strip("/").split("/"), route.partition("?")[0].strip("/").split("/")
    if not route or method not in (None, own_method) or len(given) > len(own):
        return 0
    steps = list(zip(given, own[len(own) - len(given) :], strict=True))
    same = sum(one == other or (one.startswith(("{", ":")) and "{" in other) for one, other in steps)
    if not same or any(one != other and "{" not in other for one, other in steps):
        return 0
    return 1 + same + (len(given) == len(own))
