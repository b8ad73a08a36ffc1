import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Five nights of the sample shop, under a name that needs quoting in a shell, SQL and a URL."""
    out = tmp_path_factory.mktemp("demo") / "it's #[1] *%20"
    done = subprocess.run(["sh", ROOT / "sample_data/exact.sh", out], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1] == str(out / "dashboard/index.html")
    return out


@pytest.fixture(scope="session")
def nights(tmp_path_factory):
    from tests.dashboard.scenes import three_nights

    out = tmp_path_factory.mktemp("nights") / "it's #[1] *%20"
    three_nights(out)
    return out


@pytest.fixture(scope="module")
def browser():
    from tests.dashboard.browsing import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    from tests.dashboard.browsing import watched_page

    with watched_page(browser) as page:
        yield page
