import os
import tempfile
from pathlib import Path

import pytest

# Set before the Hugging Face libraries are imported: no test may reach the Hub or the user's caches.
_CACHE = tempfile.TemporaryDirectory(prefix="amendpp-tests-")
os.environ |= {
    "HF_MODULES_CACHE": f"{_CACHE.name}/modules",
    "HF_EVALUATE_OFFLINE": "1",
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_CACHE": _CACHE.name,
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
}

import amendpp  # noqa: E402
from amendpp.cli import main  # noqa: E402
from tests.support import DEMO, ROOT  # noqa: E402


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("AMENDPP_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("AMENDPP_DATASET", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("AMENDPP_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no real trials: set AMENDPP_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def cohort_home(real_data, tmp_path_factory):
    """A home with the real cohort imported and built."""
    folder, registry = tmp_path_factory.mktemp("cohort"), real_data / "registry"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AMENDPP_HOME", str(folder))
        assert main(["import", str(registry / "histories.parquet")]) == 0
        assert main(["build", f"--labels={registry / 'labels.csv'}", f"--splits={registry / 'splits.csv'}"]) == 0
    return folder


@pytest.fixture(scope="session")
def cohort(cohort_home):
    from datasets import load_dataset

    return load_dataset(str(cohort_home / "amendpp"), "amend_llm")


@pytest.fixture(scope="session")
def classifier():
    return amendpp.AmendmentClassifier()


@pytest.fixture
def run(capsys):
    """Run a command in this process, and return its status, stdout and stderr."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def demo_store(run):
    assert run("import", DEMO / "histories.csv")[0] == 0


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny BERT."""
    from tests.encoders import save_encoder

    return save_encoder(tmp_path_factory.mktemp("encoders") / "tiny-bert")
