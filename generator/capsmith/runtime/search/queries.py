"""Reads a task: what it asks to do, and the stems that could stand for each of its words."""

import difflib
import re
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise, takewhile
from typing import TypeVar

from capsmith.runtime.search.vocabulary import (
    ACTIONS,
    ARTICLES,
    FILLER,
    MEANINGS,
    PARAPHRASES,
    PARTICLES,
    PLAIN_VERBS,
    PREPOSITIONS,
)
from capsmith.runtime.search.words import stems, words

_MOST_WORDS = 32
_LONGEST_PHRASE = 3
_MOST_COMPLETIONS = 50
_MOST_CORRECTIONS = 2
# What a stem counts for, where the word itself counts for 1.
_COMPOUND, _SYNONYM, _GUESS, _PLAIN_VERB = 1.5, 0.8, 0.5, 0.4
_SECOND_ACTION = 0.7
_AFTER_A_PREPOSITION = 0.4
_SOME_CHANGE = {"create": 0.6, "update": 0.6, "delete": 0.4}
_SEVERAL, _ONE = {"list": 0.3, "get": 0.2}, {"get": 0.3, "list": 0.2}
_OBJECT_STARTS = ARTICLES | {"my", "our", "this", "that", "some", "someone"}
_DETERMINERS = {"one", "my", "our", "this"}
_INFLECTED = re.compile(r"(?:[^e]ed|[^s]s)$")

_T = TypeVar("_T")


@dataclass(slots=True)
class Query:
    terms: list[dict[str, float]] = field(default_factory=list)  # For each word, the stems that match it.
    actions: dict[str, float] = field(default_factory=dict)
    pairs: set[tuple[str, str]] = field(default_factory=set)
    said: dict[str, float] = field(default_factory=dict)  # The stems of all terms.
    wanted: dict[str, float] = field(default_factory=dict)  # How likely each is the thing to act on.

    def add(self, term: dict[str, float], emphasis: float) -> None:
        self.terms.append(term)
        for stem, closeness in term.items():
            self.said[stem] = max(self.said.get(stem, 0), min(1, closeness))
            self.wanted[stem] = max(self.wanted.get(stem, 0), min(1, closeness) * emphasis)


class QueryReader:
    def __init__(self, known: Collection[str]) -> None:
        """`known` has the stems that occur in the capabilities."""
        self._known, self._sorted = set(known), sorted(known)
        stem_of = stems(chain(*MEANINGS.values(), *map(str.split, (*ACTIONS, *MEANINGS))))
        self._actions = {tuple(map(stem_of.__getitem__, said.split())): it for said, it in ACTIONS.items()}
        self._meanings: dict[tuple[str, ...], list[str]] = {}
        for said, meant in MEANINGS.items():
            phrase = tuple(map(stem_of.__getitem__, said.split()))
            self._meanings.setdefault(phrase, []).extend(map(stem_of.__getitem__, meant))

    def read(self, text: str) -> Query:
        for pattern, plainly in PARAPHRASES:
            text = pattern.sub(plainly, text)
        said = [word for word in words(text)[:_MOST_WORDS] if word not in ARTICLES] or words(text)[:1]
        joined = [first + second for first, second in pairwise(said)]
        stem_of = stems([*said, *joined, *(word[2:] for word in said[:1])])
        stemmed = [stem_of[word] for word in said]
        query = Query(pairs=set(pairwise(stem_of[word] for word in said if word not in FILLER)))
        idiom: set[int] = set()  # In "get rid of", `get` means nothing.
        emphasis, has_object, corrections = 1.0, False, _MOST_CORRECTIONS
        for at, word in enumerate(said):
            places = [tuple(range(at, at + size)) for size in range(_LONGEST_PHRASE, 1, -1)]
            places += [(at, later) for later in range(at + 2, len(said)) if said[later] in PARTICLES]
            phrases = {tuple(stemmed[i] for i in one): one for one in (*places, (at,)) if one[-1] < len(said)}
            is_noun = has_object or (at > 0 and said[at - 1] in _DETERMINERS)
            is_verb = not query.actions and _may_be_verb(word, in_a_noun_phrase=is_noun)
            actions, verb = _longest(self._actions, phrases) if is_verb else ([], ())
            term: dict[str, float] = {}
            if at not in idiom:
                term = dict.fromkeys(_longest(self._meanings, phrases)[0], _SYNONYM)
            if len(verb) > 1:
                idiom |= {i for i in verb if i == at or said[i] in (*PARTICLES, "rid", "am")}
            if word in PLAIN_VERBS or at in idiom:
                term[stemmed[at]] = _PLAIN_VERB / (2 if at in idiom else 1)
            elif word not in FILLER or len(said) == 1:
                guesses = self._completions(stemmed[at], last=at == len(said) - 1)
                if corrections and not (term or actions or guesses):
                    guesses, corrections = self._corrections(stemmed[at]), corrections - 1
                term = dict.fromkeys(guesses, _GUESS) | term | {stemmed[at]: 1.0}
                has_object |= not actions
            if at == 0 and (roots := self._roots(word, stem_of)):
                term = dict.fromkeys(roots, _SYNONYM) | term
                actions = actions or (["delete"] if word.startswith("un") else [])
            if actions:
                query.actions = dict.fromkeys(actions, _SECOND_ACTION) | {actions[0]: 1}
            if at < len(joined):
                term[stem_of[joined[at]]] = _COMPOUND  # "config map" for `configmaps`
            if word in PREPOSITIONS and has_object:
                emphasis = _AFTER_A_PREPOSITION
            query.add(term, emphasis)
        query.actions = _by_grammar(words(text), query.actions)
        return query

    def _roots(self, word: str, stem_of: dict[str, str]) -> set[str]:
        """To unpin is to delete a pin, and to rebuild is to make a build. To report is not to port."""
        is_new = stem_of[word] not in self._known and word not in ACTIONS
        if not (word.startswith("un") or (word.startswith("re") and is_new)):
            return set()
        root = stem_of[word[2:]]
        return self._known & {root, *self._meanings.get((root,), ())}

    def _starting(self, start: str) -> list[str]:
        later = islice(self._sorted, bisect_left(self._sorted, start), None)
        return list(takewhile(lambda known: known.startswith(start), later))

    def _completions(self, stem: str, *, last: bool) -> list[str]:
        """Longer forms of a word, such as `subtask`. One that is still being typed may be short."""
        if len(stem) < 4 and (stem in self._known or not last):
            return [stem] if stem in self._known else []
        ending = [known for known in self._sorted if len(stem) > 3 and known.endswith(stem)]
        return [*self._starting(stem), *ending][:_MOST_COMPLETIONS]

    def _corrections(self, stem: str) -> list[str]:
        """For a slip, and for the start of a word that has grown longer than its stem."""
        near = self._starting(stem[:1]) if len(stem) > 2 else []
        return difflib.get_close_matches(stem, near, n=2, cutoff=0.8)


def _may_be_verb(word: str, *, in_a_noun_phrase: bool) -> bool:
    """Not in "saved tracks", "logs", "audit log" or "one book"."""
    if word in PLAIN_VERBS or word in FILLER:
        return True
    return not in_a_noun_phrase and not _INFLECTED.search(word)


def _by_grammar(said: list[str], actions: dict[str, float]) -> dict[str, float]:
    if not actions:
        # "Bill a customer" is an order, though the verb is new here. A bare noun asks to see something.
        if _OBJECT_STARTS.intersection(said[1:2]):
            return _SOME_CHANGE
        return _SEVERAL if any(word.endswith("s") for word in said) else _ONE
    if len(said) == 2 and said[1].endswith("s") and (said[0] == "new" or said[0] not in PLAIN_VERBS):
        return {"list": _SECOND_ACTION} | actions  # "Open issues" may be a thing.
    return actions


def _longest(
    table: dict[tuple[str, ...], list[_T]], phrases: dict[tuple[str, ...], tuple[int, ...]]
) -> tuple[list[_T], tuple[int, ...]]:
    """What the table has for the first phrase that it knows, and the places of that phrase's words."""
    return next(((table[phrase], places) for phrase, places in phrases.items() if phrase in table), ([], ()))
