from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from capsmith.runtime import SetupError
from kairo.storage import schema
from kairo.storage.tables import metadata
from tests.support.site import Site, refused


def test_the_stated_revision_is_the_last():
    scripts = ScriptDirectory(str(Path(schema.__file__).with_name("migrations")))
    assert scripts.get_heads() == [schema.REVISION]


def test_the_migrations_build_what_the_code_expects(shared):
    with shared.connection() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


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
