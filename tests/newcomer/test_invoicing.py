import shutil

from tests.support.docs import Reader
from tests.support.paths import ROOT


def test_the_example_service_does_what_its_page_says(tmp_path):
    ignored = shutil.ignore_patterns("generated", "data")
    folder = shutil.copytree(ROOT / "docs/invoicing", tmp_path / "invoicing", ignore=ignored)
    with Reader(folder) as reader:
        reader.follow("docs/invoicing/README.md")
        reader.run("MYPYPATH=generated mypy --strict -p invoicing -m invoicing_api.contract", "Success")
