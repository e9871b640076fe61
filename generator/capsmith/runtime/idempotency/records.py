"""What is stored of a call: a digest to find it by, and a record that only its repeat can decrypt.

The cipher's key comes from the caller's idempotency key, which is stored nowhere. That may be easy to
guess, so where the capability takes or gives a secret, the caller's token goes into it too.
"""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from capsmith.runtime.backend import Reply
from capsmith.runtime.portable.content import Content, pieces
from capsmith.runtime.portable.operation import Operation

LARGEST_ANSWER = 16 * 2**20
_NONCE = 12
# A record's first byte, which says what its cipher's key is made of.
_BY_KEY, _BY_TOKEN_TOO = b"k", b"t"


@dataclass(frozen=True, slots=True)
class Record:
    fingerprint: str
    permissions: frozenset[str]  # Those that the caller had.
    reply: Reply | None  # None if it was too large to keep.


def fingerprint(operation: Operation, request: Any) -> str:
    """The same for the same input on every surface, however it was spelt or ordered."""
    document = operation.document(request)
    document.pop(operation.key_input, None)
    text = json.dumps([operation.name, document], sort_keys=True, default=_digest)
    return _digest(text.encode())


def _digest(content: Content) -> str:
    digest = hashlib.sha256()
    for piece in pieces(content):
        digest.update(piece)
    return digest.hexdigest()


def _slow_digest(token: str, salt: bytes) -> bytes:
    """Slow, since the token may be a password."""
    return hashlib.scrypt(token.encode(errors="replace"), salt=salt, n=2**14, r=8, p=1, dklen=32)


@cache
def holder_of(token: str, service: str) -> str:
    """Stands for one of the environment's few tokens, so that a row is no quick way to test a guess at it."""
    return _slow_digest(token, service.encode()).hex()


class Seal:
    def __init__(self, operation: Operation, owner: object, key: str, token: str | None) -> None:
        self._operation = operation
        self._token = token or ""
        derived = hashlib.sha512(json.dumps([owner, key]).encode()).digest()
        self.digest, self._secret = derived[:32].hex(), derived[32:]

    @cached_property
    def _with_token(self) -> bytes:
        return _slow_digest(self._token, self._secret)

    def _cipher(self, kind: bytes) -> AESGCM:
        return AESGCM(self._with_token if kind == _BY_TOKEN_TOO else self._secret)

    def close(self, record: Record) -> bytes:
        head: dict[str, Any] = {"fingerprint": record.fingerprint, "permissions": sorted(record.permissions)}
        content: Content = b""
        if reply := record.reply:
            document, content = None, reply.body or b""
            if reply.document is not None:
                document, content = _taken_apart(reply.document, self._operation.output_key)
            if len(content) <= LARGEST_ANSWER:
                head["reply"] = {"status": reply.status, "problem": reply.problem, "document": document}
            else:
                content = b""
        kind, nonce = _BY_TOKEN_TOO if self._operation.holds_secrets else _BY_KEY, os.urandom(_NONCE)
        plain = json.dumps(head).encode() + b"\n" + bytes(content)
        return kind + nonce + self._cipher(kind).encrypt(nonce, plain, None)

    def open(self, stored: bytes) -> Record | None:
        """None if it takes another token, or has been emptied."""
        kind, nonce, sealed = stored[:1], stored[1 : 1 + _NONCE], stored[1 + _NONCE :]
        if not sealed:
            return None
        try:
            text, _, content = self._cipher(kind).decrypt(nonce, sealed, None).partition(b"\n")
        except InvalidTag:
            return None
        head = json.loads(text)
        reply = Reply(**head["reply"]) if "reply" in head else None
        if reply and reply.document is not None:
            reply.document = _put_together(reply.document, content)
        elif reply:
            reply.body = content or None
        return Record(head["fingerprint"], frozenset(head["permissions"]), reply)


def _taken_apart(document: dict[str, Any], output_key: str | None) -> tuple[list[Any], Content]:
    """A file's answer as JSON data, and the file's own bytes."""
    file = dict(document[output_key] if output_key else document)
    content = file.pop("data")
    return [output_key, file, document | {output_key: None} if output_key else None], content


def _put_together(parts: Any, content: bytes) -> dict[str, Any]:
    output_key, file, rest = parts
    whole: dict[str, Any] = file | {"data": content}
    return rest | {output_key: whole} if output_key else whole
