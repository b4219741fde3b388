import re
import subprocess
import sys
import tomllib
import zipfile

from huggingface_hub import SpaceCard

from kolisten.environment import SHIPPED_STUDY
from kolisten.evaluation.building.loading import load_study
from tests.helpers import ROOT, clean_environment
from tests.running import Listener


def test_the_spaces_card_agrees_with_the_requirements():
    card = SpaceCard.load(ROOT / "README.md").data
    assert (card.sdk, card.app_file, card.python_version) == ("gradio", "app.py", "3.11")
    assert f"gradio=={card.sdk_version}" in (ROOT / "requirements.txt").read_text().split()


def test_every_dependency_is_bounded():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    listed += [name for extra in project["optional-dependencies"].values() for name in extra]
    assert [name for name in listed if not re.search(r"<|==|^kolisten", name)] == []


def test_scoring_needs_neither_gradio_nor_the_names_of_a_users_own_modules(tmp_path):
    for name in ("evaluation", "storage"):
        (tmp_path / f"{name}.py").write_text("whose = 'mine'")
    code = (
        "import sys, evaluation, kolisten; cer = kolisten.score('삼십 분', '30분').cer; import storage;"
        "print(cer, 'gradio' in sys.modules, evaluation.whose, storage.whose)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=clean_environment(), capture_output=True)
    assert done.stdout.split() == [b"0.0", b"False", b"mine", b"mine"]


def test_a_wheel_serves_the_shipped_study_outside_the_checkout(tmp_path, launch):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"kolisten"}
    assert (site / "kolisten/py.typed").exists()
    code = "import kolisten.cli as cli; print(cli.__file__, flush=True); cli.main(['serve'])"
    server = launch(command=[sys.executable, "-c", code], EVAL_STUDY="", PYTHONPATH=site)
    Listener(server).vote()
    assert str(site) in server.log
    assert server.records()[0]["manifest_sha256"] == load_study(SHIPPED_STUDY).manifest_sha256
