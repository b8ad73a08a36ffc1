import pytest

from tests.decisions.shop import Team


class InProcess:
    """Spares each of these many small nights a new interpreter and the loading of its models."""

    workers = 1

    def call(self, function, task):
        return function(task, lambda: None)

    def stop(self):
        pass


@pytest.fixture
def team_with_pages(tmp_path, monkeypatch, tmp_path_factory):
    monkeypatch.setattr("pipeline.runner.job._executor", lambda settings: InProcess())
    return Team(tmp_path, tmp_path_factory.getbasetemp() / "decisions-cache")


@pytest.fixture
def team(team_with_pages, monkeypatch):
    """The views read the accepted file themselves."""
    monkeypatch.setattr("pipeline.api.running.refresh", lambda out, run_id: None)
    return team_with_pages
