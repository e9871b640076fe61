"""What a server's own `/mcp` offers to a token. Only the server knows, and the SDK is not needed to ask."""

from pydantic_core import from_json

from capsmith.runtime.portable.errors import TransportError, Unauthenticated
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.remote import Remote


async def names_offered(remote: Remote, token: str, kind: str, only: str = "") -> set[str] | None:
    """Of `tools` or `prompts`. None if the server cannot say: it still decides each call."""
    path = f"/mcp?tools=all&only={only}" if only else "/mcp?tools=all"
    ask = Operation("POST", path, name="list", access="public", effect="write", input=None, body="json")
    request = {"jsonrpc": "2.0", "id": 1, "method": f"{kind}/list"}
    try:
        response = await remote.transport_for(token).exchange(ask, request)
        return {one["name"] for one in from_json(response.content)["result"][kind]}
    except remote.service.api_errors as error:
        if error.status == 401:
            raise Unauthenticated(error.detail) from None
        return None
    except (TransportError, ValueError, KeyError, TypeError):
        return None
