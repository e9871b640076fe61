"""Text as words and stems."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing

_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_POSSESSIVE = re.compile(r"['’]s\b")
# Porter's stemmer would take each for another word, or for none of its own forms.
_OWN_STEMS = {
    **dict.fromkeys(("setting", "settings"), "setting"),
    **dict.fromkeys(("status", "statuses"), "status"),
    **dict.fromkeys(("alias", "aliases"), "alias"),
    **dict.fromkeys(("person", "persons", "people"), "person"),
    **dict.fromkeys(("index", "indexes", "indices"), "index"),
    **dict.fromkeys(("child", "children"), "child"),
    **dict.fromkeys(("verify", "verified", "verification", "verifications"), "verifi"),
    **dict.fromkeys(("subscribe", "subscribed", "subscription", "subscriptions"), "subscrib"),
    **dict.fromkeys(("invite", "invites", "invitation", "invitations"), "invit"),
    **dict.fromkeys(("pay", "pays", "paying", "paid"), "pay"),
    "news": "news",
    "sent": "send",
    "sold": "sell",
    "built": "build",
    "ran": "run",
    "hidden": "hide",
}


def words(text: str) -> list[str]:
    """Names and routes fall apart as prose does: `trace_list`, `traceList`, `/trace/list`."""
    plain = _POSSESSIVE.sub("", unicodedata.normalize("NFKC", text))
    return _WORD.findall(_HUMP.sub(" ", plain).lower())


def stems(known: Iterable[str]) -> dict[str, str]:
    """By word, without accents. SQLite has the only stemmer in the standard library."""
    listed = list(set(known))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize='porter unicode61')")
        database.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        database.executemany("INSERT INTO words (rowid, word) VALUES (?, ?)", enumerate(listed))
        found = dict(database.execute("SELECT doc, group_concat(term, '') FROM stems GROUP BY doc"))
    return {word: _OWN_STEMS.get(word) or found.get(at, word) for at, word in enumerate(listed)}
