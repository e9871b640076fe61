from capsmith.runtime import Context
from capsmith.runtime.conditional import names_tag
from kairo.identity.access import actor_of, require
from kairo.installation import database_of, installation_of
from kairo.registry.revision import Revision
from kairo.registry.routing import routing_for_policy
from kairo.registry.snapshots import digest, snapshot_for, summary
from kairo_api.errors import NotModified
from kairo_api.models import Snapshot, SnapshotGetInput


def snapshot_get(ctx: Context, request: SnapshotGetInput) -> Snapshot:
    require(ctx, "kairo.prompt.registry.read", "A snapshot")
    database, actor, files = database_of(ctx), actor_of(ctx), installation_of(ctx).model_files
    revision = Revision.of(database)
    stored, policies = summary(revision, actor)
    # These follow the files and the date, not the database.
    models = {key: routing_for_policy(files, database, key).model_dump(mode="json") for key in policies}
    etag = f'"{digest([stored, models])}"'
    if names_tag(request.if_none_match, etag):  # Before the body is built.
        raise NotModified
    return Snapshot.model_validate({"etag": etag, "models": models, **snapshot_for(revision, actor)})
