import pytest

from tests.helpers import write_study
from tests.study.studies import write_test_study
from tests.web.routes.site import Site, sentences


@pytest.fixture
def open_site(tmp_path):
    """Opens a study of tones. Its folder and data folder are those that the `kolisten` fixture's commands find."""
    sites = []

    def open_study(test="dictation", texts=None, systems=("alpha", "bravo"), site=None, **settings):
        """`site` has further arguments of `Site`."""
        folder, texts = tmp_path / "study", texts or sentences(6)
        if not folder.exists() and test == "dictation":
            write_study(folder, texts, systems, **settings)
        elif not folder.exists():
            write_test_study(folder, test, texts, systems, **settings)
        sites.append(Site(folder, tmp_path / "data", seed=len(sites), **site or {}))
        return sites[-1]

    yield open_study
    for site in sites:
        site.stop()
