import json
import re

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
        "from amendpp import AmendmentClassifier; from transformers import pipeline; from datasets import load_dataset",
    ],
)
def test_names_are_registered_in_any_import_order(imports):
    code = f"{imports}; print(len(pipeline('amendment-risk')(load_dataset('amendpp', 'demo', split='test'))))"
    assert python("-c", code) == "8\n"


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
    out = python(site / "bin" / "amendpp", "predict", "draft.txt", "--format=jsonl", PYTHONPATH=str(site))
    assert 0 < json.loads(out)["risk"] < 1


def test_the_readme_example_runs(capsys):
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)), {})
    assert capsys.readouterr().out


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
