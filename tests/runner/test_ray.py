"""A real Ray on loopback, with no API server, dashboard or usage statistics."""

import shlex
import signal
from pathlib import Path

import psutil
import pytest
import yaml

import pipeline
from tests.runner.harness import alive, make_archives, published, rows, run_args, wait_for

pytest.importorskip("ray", reason="needs the `ray` extra")

from ray.cluster_utils import Cluster

from pipeline.runner.cluster import private_instance

RAY_JOB = Path(__file__).parents[2] / "jobs/ray-job.yaml"
NODE = {
    "num_cpus": 1,
    "num_gpus": 0,
    "resources": {"TPU": 0},
    "node_ip_address": "127.0.0.1",
    "object_store_memory": 80 << 20,
    "include_dashboard": False,
}
# A lost node is otherwise noticed only after about a minute.
HEALTH_CHECKS = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 300}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Ray saves a token there."""
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def second_node(sabotage, monkeypatch):
    """Starts a cluster of two nodes, and gives the function that kills the second."""
    cluster = Cluster(shutdown_at_exit=False)
    try:
        with private_instance():
            cluster.add_node(**NODE, _system_config=HEALTH_CHECKS)
            node = cluster.add_node(**NODE)
        monkeypatch.setenv("RAY_ADDRESS", cluster.address)
        yield lambda: cluster.remove_node(node, allow_graceful=False)
    finally:
        cluster.shutdown()


def test_a_cluster_gives_the_local_rows_even_if_a_node_dies(second_node, sabotage, start, tmp_path):
    make_archives(tmp_path, faults={2: "block", 4: "block"})
    _, *entrypoint = shlex.split(yaml.safe_load(RAY_JOB.read_text())["spec"]["entrypoint"])
    driver = start(*entrypoint, *run_args(tmp_path, tmp_path / "wounded")[1:])  # A flag's last value counts.
    sabotage.blocked(2)  # A node has one core, so each now holds a shard.
    workers = [psutil.Process(victim) for victim in sabotage.victims()]
    assert len({worker.ppid() for worker in workers}) == 2
    second_node()
    wait_for(lambda: not all(map(alive, workers)))  # A worker outlives its node briefly, and could finish.
    sabotage.open_gate()
    _, messages = driver.communicate()
    assert driver.returncode == 0, messages
    assert "Ray lost a worker" in messages

    local = pipeline.run(tmp_path / "baseline", tmp_path / "candidate", out=tmp_path / "local", workers=1)
    assert rows(*published(tmp_path / "wounded")) == rows(local.folder)


def test_a_local_instance_is_private_survives_a_hang_and_ends_with_the_run(
    blocking, sabotage, start, tmp_path
):
    (tmp_path / "settings.toml").write_text('executor = "ray"\nworkers = 1\nstall_seconds = 5')
    driver = start(*run_args(blocking, tmp_path / "out"), "--config", tmp_path / "settings.toml")
    wait_for(lambda: len(sabotage.victims()) > 1)  # One worker hung, was ended, and another took its shard.
    processes = psutil.Process(driver.pid).children(recursive=True)
    commands = [" ".join(process.cmdline()) for process in processes if alive(process)]
    assert any("--node_ip_address=127.0.0.1" in command for command in commands)
    assert not any("dashboard.py" in command for command in commands)

    driver.send_signal(signal.SIGTERM)
    _, messages = driver.communicate()
    assert driver.returncode == 128 + signal.SIGTERM, messages
    wait_for(lambda: not any(map(alive, processes)))
