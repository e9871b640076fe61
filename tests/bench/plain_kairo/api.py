import hashlib
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Row, and_, bindparam, select

from kairo.storage.tables import memberships, sessions, tenants, users
from kairo_api import ROLES
from tests.bench.plain_kairo.rendering import Refusal, Rendered, RenderRequest, engine, render

app = FastAPI(telemetry={"tracing": False, "metrics": False, "logs": False, "operation_spans": False})

HOLDER = (
    select(users.c.email, users.c.portal_role, sessions.c.tenant, memberships.c.role, tenants.c.status)
    .select_from(sessions)
    .join(users, users.c.email == sessions.c.email)
    .outerjoin(tenants, tenants.c.id == sessions.c.tenant)
    .outerjoin(
        memberships, and_(memberships.c.tenant == sessions.c.tenant, memberships.c.email == sessions.c.email)
    )
    .where(
        sessions.c.token_hash == bindparam("token_hash"),
        sessions.c.revoked_at.is_(None),
        sessions.c.expires_at > bindparam("now"),
    )
)


def renderer(bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]):
    token_hash = hashlib.sha256(bearer.credentials.encode()).hexdigest()
    with engine.connect() as connection:
        holder = connection.execute(HOLDER, {"token_hash": token_hash, "now": datetime.now(UTC)}).first()
    if holder is None or (holder.tenant and not (holder.role and holder.status == "active")):
        raise HTTPException(401)
    if not any("kairo.prompt.render" in ROLES.get(role, ()) for role in (holder.portal_role, holder.role)):
        raise HTTPException(403)
    return holder


@app.post("/api/prompts/{key}/render")
def prompts_render(key: str, request: RenderRequest, holder: Annotated[Row, Depends(renderer)]) -> Rendered:
    try:
        return render(key, request, holder.email, holder.tenant)
    except Refusal as refusal:
        raise HTTPException(*refusal.args) from None
