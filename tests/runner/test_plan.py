import heapq
import os
import random
from itertools import pairwise

import pytest

from pipeline.runner.plan import MAX_SHARD_BYTES, cut, in_lanes, make_plan
from pipeline.settings_file import load_settings
from pipeline.storage import Location
from tests.runner.harness import make_archives


def key(root, blobs=(), **settings):
    folder = Location.of(root)
    return make_plan(
        [folder / "baseline"], [folder / "candidate"], blobs, load_settings(settings), folder / "out"
    ).key()


def test_the_key_changes_with_all_that_can_change_a_row(tmp_path):
    make_archives(tmp_path, traces=2)
    keys = [key(tmp_path), key(tmp_path, align="positional"), key(tmp_path, thresholds={"hamming_none": 9})]
    keys.append(key(tmp_path, blobs=[Location.of(tmp_path / "elsewhere")]))

    models = tmp_path / "models"
    models.mkdir()
    for content in (b"one", b"another"):
        for name in ("det.onnx", "rec.onnx"):
            (models / name).write_bytes(content)
        keys.append(key(tmp_path, screens={"ocr_models": str(models)}))

    (tmp_path / "out").mkdir()
    (tmp_path / "out/accepted.toml").write_text('[[accepted]]\nfingerprint = "0123456789abcdef"')
    keys.append(key(tmp_path))

    trace = tmp_path / "candidate/t1.agentlog"
    before = trace.stat()
    trace.write_bytes(trace.read_bytes().replace(b'"t1"', b'"t9"'))
    os.utime(trace, ns=(before.st_atime_ns, before.st_mtime_ns))  # As `cp -p` would leave it.
    keys.append(key(tmp_path))
    assert len(set(keys)) == len(keys)


def test_the_key_ignores_how_the_job_is_run(tmp_path):
    make_archives(tmp_path, traces=2)
    assert key(tmp_path) == key(tmp_path, workers=7, executor="ray", fail_on="minor", stall_seconds=5)


@pytest.mark.parametrize("seed", range(20))
def test_shards_hold_every_trace_once_and_stay_bounded(seed):
    rng = random.Random(seed)
    weights = [int(rng.lognormvariate(12, 3)) + 1 for _ in range(rng.randint(1, 500))]
    ends = cut(weights, rng.randint(1, 64), most=25)
    assert ends[-1] == len(weights)
    for start, end in pairwise([0, *ends]):
        assert 0 < end - start <= 25
        assert end - start == 1 or sum(weights[start:end]) <= MAX_SHARD_BYTES


def test_two_workers_finish_together_though_equal_sizes_hide_unequal_costs():
    rng, speedups = random.Random(0), []
    for _ in range(50):
        costs = [30 if rng.random() < 0.15 else 1 for _ in range(200)]
        ends = cut([5000] * 200, workers=2, most=25)
        clocks = [0, 0]
        for start, end in pairwise([0, *ends]):
            heapq.heapreplace(clocks, clocks[0] + sum(costs[start:end]))
        speedups.append(sum(costs) / max(clocks))
    assert len(ends) <= 20
    assert sum(speedups) / len(speedups) > 1.9


def test_workers_start_far_apart_and_the_small_shards_come_last():
    assert in_lanes(list(range(9)), 2) == [0, 3, 1, 4, 2, 5, 6, 7, 8]
    assert all(
        sorted(in_lanes(list(range(n)), workers)) == list(range(n))
        for n in range(20)
        for workers in (1, 3, 64)
    )
