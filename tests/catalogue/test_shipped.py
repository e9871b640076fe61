import csv
import re

from capsmith.source.diagnostics import Source
from kairo.catalogue.reader import read_catalogue
from kairo.folder import SHIPPED
from tests.support.paths import ROOT, outside

CATALOGUE = read_catalogue(Source.read(SHIPPED / "models.yaml"))


def test_the_facts_are_those_of_their_sources():
    with outside("data/models/model-facts.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows
    for row in rows:
        [model] = CATALOGUE.named(row["native_id"])
        for fact in ("vendor", "context_window", "max_input", "max_output", "retires_on"):
            assert str(getattr(model, fact) or "") == row[fact]
        assert ",".join(model.capabilities) == row["capabilities"]
        assert model.status == row["lifecycle"].replace("active", "available")


def test_no_code_or_other_declaration_names_a_model():
    names = re.compile("|".join(map(re.escape, CATALOGUE.by_name)).encode())
    files = [path for top in ("kairo", "share", "spec", "generated") for path in (ROOT / top).rglob("*.*")]
    assert [path.name for path in files if path.is_file() and names.search(path.read_bytes())] == [
        "models.yaml"
    ]
