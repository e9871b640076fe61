"""Finding and adding users."""

import unicodedata
import uuid

from sqlalchemy import insert, select

from kairo.logs.audit import Change
from kairo.storage.columns import now
from kairo.storage.database import Reader, Row
from kairo.storage.search import search_text
from kairo.storage.tables import users
from kairo_api.errors import InvalidInput, UserNotFound

MAX_EMAIL_LENGTH = 254
USERS = select(*users.c["email", "name", "portal_role", "id", "created_at"])


def normalize_email(text: str) -> str:
    email = unicodedata.normalize("NFC", text.lower())
    if len(email) > MAX_EMAIL_LENGTH:
        raise InvalidInput.at("email", f"In lower case, this is longer than {MAX_EMAIL_LENGTH} characters.")
    return email


def find_user(reader: Reader, email: str) -> Row | None:
    return reader.first(USERS.where(users.c.email == email))


def existing_user(reader: Reader, email: str) -> Row:
    user = find_user(reader, email)
    if user is None:
        raise UserNotFound(f"No user has the address {email}.")
    return user


def add_user(change: Change, email: str, name: str, portal_role: str) -> Row:
    user = {
        "email": email,
        "name": name,
        "portal_role": portal_role,
        "id": str(uuid.uuid4()),
        "created_at": now(),
    }
    change.execute(insert(users).values(search_text=search_text(email, name), **user))
    change.record("user.created", email, portal_role=portal_role)
    return user
