import random
import subprocess
import sys
import time

from tests.registry.fake_registry import Registry
from tests.support import DRAFT, write_table


def contents(home):
    return {str(path.relative_to(home)): path.read_bytes() for path in (home / "amendpp").rglob("*") if path.is_file()}


def test_killed_runs_end_in_the_same_dataset(tmp_path, monkeypatch):
    chance = random.Random(0)

    def text():
        return DRAFT + "".join(
            f"\n- Finding{chance.randrange(10**6)} in the last {chance.randrange(99)} days" for _ in range(6)
        )

    harvested = {
        f"NCT998{number:05}": [{"date": f"202{year}-01-01", "criteria": text()} for year in range(2)]
        for number in range(60)
    }
    write_table(
        "table.csv",
        [
            ["id", "date", "criteria"],
            *([f"T{number // 2}", f"202{number % 2}-01-01", text()] for number in range(1200)),
        ],
    )
    with Registry(harvested, page_size=25).running() as options:
        commands = [["harvest", "--base-url", options["base_url"], "--rate", "300"], ["import", "table.csv"], ["build"]]
        for arguments in commands:
            command = [sys.executable, "-m", "amendpp", *arguments]
            monkeypatch.setenv("AMENDPP_HOME", str(tmp_path / "unbroken"))
            start = time.monotonic()
            subprocess.run(command, check=True)
            duration = time.monotonic() - start
            monkeypatch.setenv("AMENDPP_HOME", str(tmp_path / "killed"))
            for share in sorted(chance.uniform(0.4, 0.95) for _ in range(3)):
                with subprocess.Popen(command) as process:
                    time.sleep(share * duration)
                    process.kill()
            subprocess.run(command, check=True)
    assert contents(tmp_path / "killed") == contents(tmp_path / "unbroken") != {}
