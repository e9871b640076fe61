from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, insert, select, text

from capsmith.runtime import SetupError
from kairo.storage import schema
from kairo.storage.address import database_at
from kairo.storage.tables import metadata
from tests.support.site import Site, refused


def test_the_stated_revision_is_the_last():
    scripts = ScriptDirectory(str(Path(schema.__file__).with_name("migrations")))
    assert scripts.get_heads() == [schema.REVISION]


def test_the_migrations_build_what_the_code_expects(shared):
    with shared.connection() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def copy_into_first_revision(source, url):
    """Fill a database of revision 0001 with the columns that it has of the source's rows."""
    database, tables, originals = database_at(url), MetaData(), MetaData()
    database.require_file(create=True)
    with database.transaction() as transaction, source.connection() as connection:
        schema.migrate(transaction, "0001")
        tables.reflect(transaction.connection)
        originals.reflect(connection)
        for table in tables.sorted_tables:
            if table.name not in ("alembic_version", "marks"):
                names = [column.name for column in table.c if column is not table.autoincrement_column]
                rows = connection.execute(select(*originals.tables[table.name].c[*names])).mappings().all()
                assert rows, f"the test leaves {table.name} empty"
                transaction.execute_for_each(insert(table), rows)
    database.close()


def test_a_database_from_before_releases_migrates_whole(empty, laptop):
    laptop.release("note", "one", "two", "one")
    token = laptop.member("ada", "acme", "tenant_admin")
    laptop.call("config.set", token, key="greeting", value={"text": "Hello"})
    laptop.call("prompts.render", token, key="note")
    laptop.call("sessions.link")
    with refused("unauthenticated"):
        laptop.call("prompts.list", "")
    copy_into_first_revision(laptop, empty.url)
    before = empty.dump()
    with refused("database_unavailable") as problem:
        empty.call("prompts.list")
    assert "kairo db migrate" in problem["detail"]

    assert empty.call("db.migrate")["previous_revision"] == "0001"

    after = empty.dump()
    newest = max(after["audit_events"], key=lambda event: event["id"])
    assert newest["action"] == "database.migrated"
    after["audit_events"].remove(newest)
    del before["alembic_version"], before["marks"]
    for table, rows in before.items():
        assert [{name: row[name] for name in rows[0]} for row in after[table]] == rows
    assert empty.call("prompts.render", token, key="note")["text"] == "one"
    assert [row["selected_by"] for row in empty.items("executions.list")] == ["active", None]
    empty.call("prompts.activate", key="note", version=2)
    empty.call("prompts.labels.set", key="note", label="staging", version=1)
    empty.prompt("note", "one", description="Only the description is new.")
    assert empty.sync() == [("note", "described")]
    assert empty.call("prompts.render", token, key="note")["text"] == "two"


def test_a_later_kairos_database_is_left_alone(site):
    with site.connection() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '0999'"))
    with pytest.raises(SetupError, match="0999"):
        site.start("serve")
    site.restart()
    with refused("database_unavailable"):
        site.call("db.migrate")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("hunter2", "not a URL"),
        ("postgresql://user:hunter2@127.0.0.1:port/db", "not a URL"),
        ("postgresql://user:x@hunter2@127.0.0.1/db", "%40"),
        ("mysql://user:hunter2@127.0.0.1/db", "cannot use"),
        ("sqlite://", "must name a file"),
    ],
)
def test_a_wrong_url_is_explained_and_not_repeated(tmp_path, url, cause):
    with Site(tmp_path, url) as site, refused("database_unavailable") as problem:
        site.call("prompts.list")
    assert cause in problem["detail"]
    assert "hunter2" not in str(problem)


def test_a_file_that_is_no_database_is_named_and_left_alone(laptop):
    laptop.default_file.parent.mkdir(parents=True)
    laptop.default_file.write_text("notes " * 100)
    result = laptop.run("prompts", "list")
    assert result.returncode != 0
    assert f"{laptop.default_file} is unavailable: file is not a database" in result.stderr
    assert laptop.default_file.read_text() == "notes " * 100


def test_another_programs_table_stops_the_migration_whole(empty, caplog):
    with empty.connection() as connection:
        connection.execute(text("CREATE TABLE prompts (theirs integer)"))
    with refused("database_unavailable"):
        empty.call("db.migrate")
    assert "already exists" in caplog.text
    assert empty.dump() == {"prompts": []}
