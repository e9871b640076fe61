from capsmith.runtime import Context
from kairo.installation import installation_of
from kairo.logs.audit import Origin, changing
from kairo.registry.sync import migrate
from kairo.storage.schema import REVISION
from kairo_api.models import DbMigrateInput, DbMigrateOutput


def db_migrate(ctx: Context, request: DbMigrateInput) -> DbMigrateOutput:
    database = installation_of(ctx).unprepared_database
    database.require_file(create=True)
    with changing(database, Origin.of(ctx)) as change:
        previous = migrate(change)
    return DbMigrateOutput(database=database.location, previous_revision=previous, revision=REVISION)
