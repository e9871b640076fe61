"""The one rule for a sticky percentage."""

from hashlib import sha256


def in_rollout(name: str, percent: float, unit: str | None) -> bool:
    """Whether `unit`, such as a user's id, is among the first `percent` for the thing called `name`.

    A unit's place depends on nothing else, so raising the percentage moves nobody out, and each name
    orders the units anew. Without a unit there is no place, and only 100 includes the call.
    """
    if not unit:
        return percent >= 100
    digest = sha256(f"{name}\n{unit}".encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:4]) < percent / 100 * 2**32
