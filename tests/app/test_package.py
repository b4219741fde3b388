import subprocess
import sys
import zipfile

from huggingface_hub import SpaceCard

from kolisten.environment import SHIPPED_STUDY
from kolisten.evaluation.study.manifest import load_study
from tests.helpers import ROOT, clean_environment
from tests.running import Listener


def test_the_spaces_card_agrees_with_the_requirements():
    card = SpaceCard.load(ROOT / "README.md").data
    assert (card.sdk, card.app_file, card.python_version) == ("gradio", "app.py", "3.11")
    assert f"gradio=={card.sdk_version}" in (ROOT / "requirements.txt").read_text().split()


def test_the_python_interface_does_not_import_gradio():
    code = "import sys, kolisten; print(kolisten.score('삼십 분', '30분').cer, 'gradio' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], env=clean_environment(), capture_output=True, text=True)
    assert result.stdout.split() == ["0.0", "False"]


def test_a_wheel_serves_the_shipped_study_outside_the_checkout(tmp_path, launch):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    code = "import kolisten.cli as cli; print(cli.__file__, flush=True); cli.main(['serve'])"
    server = launch(command=[sys.executable, "-c", code], EVAL_STUDY="", PYTHONPATH=site)
    Listener(server).vote()
    assert str(site) in server.log
    assert server.records()[0]["manifest_sha256"] == load_study(SHIPPED_STUDY).manifest_sha256
