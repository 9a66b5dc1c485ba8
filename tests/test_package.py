import json
from pathlib import Path

import pytest

from amendpp.cli import app
from tests.support import DRAFT, ROOT, python


def test_import_and_help_load_nothing_heavy():
    code = "import sys, amendpp.cli; amendpp.cli.main(['--help']); print({'torch', 'transformers'} & {*sys.modules})"
    assert python("-c", code).endswith("set()\n")


@pytest.mark.parametrize("command", [command.name or command.callback.__name__ for command in app.registered_commands])
def test_every_command_has_help(run, command):
    status, out, _ = run(command, "--help")
    assert status == 0
    assert f"amendpp {command}" in out


@pytest.mark.parametrize(
    "imports",
    [
        "import amendpp; from transformers import Trainer, pipeline; from datasets import load_dataset",
        "from transformers import pipeline; from datasets import load_dataset; import amendpp",
        "import amendpp.entities.pipeline; from transformers import pipeline; from datasets import load_dataset",
        "from amendpp import AmendmentClassifier; from transformers import pipeline; from datasets import load_dataset",
    ],
)
def test_names_are_registered_in_any_import_order(imports):
    code = f"{imports}; rows = load_dataset('amendpp', 'demo', split='test')"
    code += "; print(*(len(pipeline(task)(rows)) for task in ('amendment-risk', 'eligibility-ner')))"
    assert python("-c", code) == "8 8\n"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_predicts(route, tmp_path):
    if route == "wheel":
        python("-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", ".", ROOT)
        (source,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--target", site, source)
    (tmp_path / "draft.txt").write_text(DRAFT)
    code = "import amendpp, datasets; print(amendpp.__file__, len(datasets.load_dataset('amendpp', 'demo')))"
    assert python("-c", code, PYTHONPATH=str(site)) == f"{site / 'amendpp' / '__init__.py'} 3\n"
    out = python(
        site / "bin" / "amendpp", "predict", "draft.txt", "--format=jsonl", "--html=report.html", PYTHONPATH=str(site)
    )
    assert 0 < json.loads(out)["risk"] < 1
    assert "<mark" in Path("report.html").read_text()
