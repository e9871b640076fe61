"""The schema as the code sees it. A test holds it equal to what the migrations build."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

from kairo.storage.columns import Json, Key, Moment, Serial

metadata = MetaData()

# Identity

tenants = Table(
    "tenants",
    metadata,
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)
users = Table(
    "users",
    metadata,
    Column("email", Key, primary_key=True),
    Column("id", Key, nullable=False),
    Column("name", Text, nullable=False),
    Column("portal_role", Text, nullable=False),
    Column("search_text", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)
memberships = Table(
    "memberships",
    metadata,
    Column("tenant", Key, ForeignKey("tenants.id"), primary_key=True),
    Column("email", Key, ForeignKey("users.email", ondelete="CASCADE"), primary_key=True),
    Column("role", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index("memberships_by_user", "email"),
)
sessions = Table(
    "sessions",
    metadata,
    Column("id", Key, primary_key=True),
    Column("token_hash", Key, nullable=False),
    Column("email", Key, ForeignKey("users.email", ondelete="CASCADE"), nullable=False),
    Column("tenant", Key, ForeignKey("tenants.id")),
    Column("name", Text),
    # False if its issuer was no portal admin: promoting the user must not promote the token's holder.
    Column("may_administer_portal", Boolean, nullable=False),
    Column("issued_by", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Column("revoked_at", Moment),
    Column("issuers", Json, nullable=False, server_default="[]"),  # See identity/issuers.py.
    Index("sessions_by_token", "token_hash", unique=True),
    Index("sessions_by_user", "email", "created_at"),
    Index("sessions_by_tenant", "tenant", "created_at"),
    Index("sessions_by_time", "created_at"),
)
identities = Table(
    "identities",
    metadata,
    Column("digest", Key, primary_key=True),  # Of the issuer and the subject.
    Column("issuer", Key, nullable=False),
    Column("email", Key, ForeignKey("users.email", ondelete="SET NULL")),  # Null once the user is removed.
    Column("linked_at", Moment, nullable=False),
    Index("identities_by_user", "email", "issuer", unique=True),
)
sign_in_codes = Table(
    "sign_in_codes",
    metadata,
    Column("code_hash", Key, primary_key=True),
    Column("email", Key, ForeignKey("users.email", ondelete="CASCADE"), nullable=False),
    Column("tenant", Key, ForeignKey("tenants.id")),
    Column("issued_by", Text, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

idempotency_records = Table(
    "idempotency_records",
    metadata,
    Column("key", Key, primary_key=True),  # A digest of the caller and their key.
    Column("expires_at", Moment, nullable=False),
    Column("record", LargeBinary, nullable=False),  # Encrypted, or empty after an erasure.
    Index("idempotency_records_by_expiry", "expires_at"),
)

# What sync loads

declarations = Table(
    "declarations",
    metadata,
    Column("kind", Key, primary_key=True),
    Column("key", Key, primary_key=True),
    Column("document", Json, nullable=False),
)
sync_history = Table(
    "sync_history",
    metadata,
    Column("kind", Key, primary_key=True),
    Column("key", Key, primary_key=True),
    Column("hash", Key, primary_key=True),
    Column("latest", Boolean, nullable=False),
)
marks = Table(
    "marks",
    metadata,
    Column("name", Key, primary_key=True),
    Column("value", Json, nullable=False),
)
config_entries = Table(
    "config_entries",
    metadata,
    Column("tenant", Key, primary_key=True),  # Empty for a global value.
    Column("key", Key, primary_key=True),
    Column("layer", Integer, primary_key=True, autoincrement=False),  # The highest wins.
    Column("value", Json, nullable=False),
    Column("is_secret", Boolean, nullable=False),
    Column("description", Text, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("updated_by", Text),
    Column("revision", Integer, nullable=False, server_default="0"),  # 0 for a default.
    Column("by_portal_admin", Boolean, nullable=False, server_default=false()),
    Index("config_by_key", "key", "tenant"),
    Index("config_by_secrecy", "is_secret", "key"),
)
config_history = Table(
    "config_history",
    metadata,
    Column("key", Key, primary_key=True),
    Column("tenant", Key, primary_key=True),
    Column("revision", Integer, primary_key=True, autoincrement=False),
    Column("value", Json, nullable=False),  # JSON's null for a removal or a secret.
    Column("removed", Boolean, nullable=False),
    Column("is_secret", Boolean, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("updated_by", Text),
)

# Prompts

prompts = Table(
    "prompts",
    metadata,
    Column("key", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("search_text", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("active_version", Integer, nullable=False),
    Column("synced_version", Integer, nullable=False),  # What its file held at the last sync.
    Column("updated_at", Moment, nullable=False),
    Column("tags", Json, nullable=False, server_default="[]"),
    Column("metadata", Json, nullable=False, server_default="{}"),
)
prompt_versions = Table(
    "prompt_versions",
    metadata,
    Column("key", Key, ForeignKey("prompts.key"), primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("content_hash", Key, nullable=False),
    Column("execution_mode", Text),  # Null leaves it to the setting.
    Column("context_kind", Text),
    Column("created_at", Moment, nullable=False),
    Column("content", Text, nullable=False),
    Column("source_commit", Text),
    Index("prompt_versions_by_hash", "key", "content_hash", unique=True),
)
prompt_labels = Table(
    "prompt_labels",
    metadata,
    Column("key", Key, primary_key=True),
    Column("label", Key, primary_key=True),
    Column("version", Integer, nullable=False),
    ForeignKeyConstraint(["key", "version"], ["prompt_versions.key", "prompt_versions.version"]),
)
prompt_rollouts = Table(
    "prompt_rollouts",
    metadata,
    Column("key", Key, primary_key=True),
    Column("label", Key, primary_key=True),  # Empty for the active version, as in a pin.
    Column("version", Integer, nullable=False),
    Column("percent", Float, nullable=False),
    Column("sticky_by", Text, nullable=False),
    ForeignKeyConstraint(["key", "version"], ["prompt_versions.key", "prompt_versions.version"]),
)
prompt_pins = Table(
    "prompt_pins",
    metadata,
    Column("key", Key, primary_key=True),
    Column("tenant", Key, ForeignKey("tenants.id"), primary_key=True),
    Column("label", Key, primary_key=True, server_default=""),
    Column("version", Integer, nullable=False),
    ForeignKeyConstraint(["key", "version"], ["prompt_versions.key", "prompt_versions.version"]),
    Index("prompt_pins_by_tenant", "tenant", "key"),
)

# Logs. They outlive what they name, so they have no foreign keys. Each filter has an index that
# is in the order of a page. Only the audit log also has each within a tenant: every render would pay for it.

audit_events = Table(
    "audit_events",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("action", Key, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("target", Key, nullable=False),
    Column("actor", Key, nullable=False),
    Column("tenant", Key),
    Column("surface", Text),
    Column("request_id", Text),
    Column("details", Json, nullable=False),
    Column("tally", Key),  # Set where one record stands for many.
    Column("session_id", Text),
    Index("audit_by_time", "at", "id"),
    Index("audit_by_tenant", "tenant", "at", "id"),
    Index("audit_by_action", "action", "at", "id"),
    Index("audit_by_tenant_action", "tenant", "action", "at", "id"),
    Index("audit_by_tenant_target", "tenant", "target", "at", "id"),
    Index("audit_by_tenant_actor", "tenant", "actor", "at", "id"),
    Index("audit_by_target", "target", "at", "id"),
    Index("audit_by_actor", "actor", "at", "id"),
    Index("audit_by_tally", "tally", unique=True),
)
audit_tallies = Table(
    "audit_tallies",
    metadata,
    Column("tally", Key, primary_key=True),
    Column("count", BigInteger, nullable=False),
    Column("last_at", Moment, nullable=False),
)
executions = Table(
    "executions",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("key", Key, nullable=False),
    Column("version", Integer),
    Column("actor", Key, nullable=False),
    Column("tenant", Key),
    Column("outcome", Key, nullable=False),
    Column("error", Text),
    Column("duration_ms", Float, nullable=False),
    Column("request_id", Text, nullable=False),
    Column("selected_by", Text),
    Column("operation", Text, nullable=False, server_default="render"),
    Column("label", Text),
    Column("arm", Text),
    Column("count", BigInteger, nullable=False, server_default="1"),
    Column("batch", Text),  # On the first row of an SDK's batch, so that one sent again is not stored twice.
    # The migration leaves nulls out of it. Saying so here would make every command import both dialects.
    Index("executions_by_batch", "batch", unique=True),
    Index("executions_by_time", "at", "id"),
    Index("executions_by_tenant", "tenant", "at", "id"),
    Index("executions_by_key", "key", "at", "id"),
    Index("executions_by_actor", "actor", "at", "id"),
    Index("executions_by_outcome", "outcome", "at", "id"),
)
