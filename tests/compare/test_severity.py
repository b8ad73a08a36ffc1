import math
import random

import pytest
from shadow import _core
from shadow.multimodal_diff import multimodal_diff

from pipeline.settings import Thresholds
from tests.compare.archive import SHADOW, jsonl, metadata, pick, record, ref

HAMMINGS = (0, 10, 11, 16, 17, 64)
COSINES = (1, 0.85, 0.75, 0.5, 0, -1)
# Whole numbers whose cosine is exactly 0.85, 0.75 and 0.5, with nothing to round.
ON_A_THRESHOLD = ([17, 10, 3, 1, 1], [3, 2, 1, 1, 1], [1, 1, 1, 1, 0])


def scored(archive, before, after, **settings):
    return archive.pair(before, after).compare(align="positional", elements=False, **settings)


def random_vectors(rng):
    if rng.random() < 0.3:
        return [1, 0, 0, 0, 0], rng.choice(ON_A_THRESHOLD)
    if rng.random() < 0.5:
        cosine = rng.choice(COSINES) * rng.choice([1, 1 - 1e-15, 1 - 1e-9])
        return [rng.uniform(0.1, 9), 0], [cosine, math.sqrt(1 - cosine**2)]
    vector, noise = [rng.gauss(0, 1) for _ in range(rng.choice([3, 64, 512]))], rng.uniform(0, 3)
    return vector, [value + rng.gauss(0, noise) for value in vector]


def random_pair(rng):
    dhash, bits = rng.getrandbits(64), rng.choice([*HAMMINGS, rng.randrange(65)])
    hashes = dhash, dhash ^ sum(1 << bit for bit in rng.sample(range(64), bits))
    vectors = random_vectors(rng) if rng.random() < 0.6 else (None, None)
    return [
        ref(
            rng.randrange(6),
            dhash if rng.random() < 0.85 else None,
            vector if rng.random() < 0.9 else None,
            rng.choices(["clip", "other"], [9, 1])[0],
            mime=rng.choice(["image/png", "audio/wav"]),
        )
        for dhash, vector in zip(hashes, vectors, strict=True)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_severity_equals_shadows(archive, seed):
    rng, expected = random.Random(seed), {}
    for number in range(80):
        steps = zip(*(random_pair(rng) for _ in range(rng.randint(3, 12))), strict=True)
        sides = [jsonl([metadata(), *side[: len(side) - rng.choice([0, 0, 1, 2])]]) for side in steps]
        archive.pair(*sides, f"{number:02}")
        expected[f"{number:02}"] = multimodal_diff(*map(_core.parse_agentlog, sides))

    result = archive.compare(align="positional", elements=False)

    deltas = [delta for diff in expected.values() for delta in diff.deltas]
    assert pick(result.traces, "severity") == [diff.worst_severity for diff in expected.values()]
    for row, delta in zip(result.pairs, deltas, strict=True):
        assert (row["severity"], row["drift"], row["mime"]) == (delta.severity, delta.severity, delta.mime)
        assert (row["pair_index"], row["baseline_blob_id"]) == (delta.pair_index, delta.baseline_blob_id)
        assert row["cosine"] == (delta.semantic_tier and pytest.approx(delta.semantic_tier["cosine"]))
        if row["tier"] != "identical":
            assert row["hamming"] == (delta.cheap_tier and delta.cheap_tier["distance"])
    assert {10, 11, 16, 17} <= set(pick(result.pairs, "hamming", tier="phash"))
    assert {0.85, 0.75, 0.5} <= set(pick(result.pairs, "cosine"))
    assert set(pick(result.pairs, "tier")) == {"unmatched", "identical", "semantic", "phash", "no_signal"}


def test_thresholds_are_settings(archive):
    before, after = [ref("a", 0), ref("b", vec=[1, 0])], [ref("c", 0b111), ref("d", vec=[1, 0.1])]
    result = scored(archive, before, after, thresholds=Thresholds(hamming_none=2, cosine_none=0.999))
    assert pick(result.pairs, "drift", "reason") == [
        ("minor", "dHash distance 3"),
        ("minor", "embedding cosine 0.995"),
    ]


@pytest.mark.parametrize("vector", [[0, 0], [], [None, 1], [1, 0, 0], ["1", 0], [1e200, 1e200], [[1], [0]]])
def test_an_unusable_vector_falls_to_the_next_tier(archive, vector):
    result = scored(archive, [ref("a", 0, [1, 0])], [ref("b", 1, vector)])
    assert pick(result.pairs, "tier", "cosine", "severity") == [("phash", None, "none")]
    assert pick(result.problems, "side", "line", "code", "incomplete") == [
        ("candidate", 2, "bad_embedding", False)
    ]


def test_a_nan_as_shadow_writes_it(archive):
    sides = ((SHADOW / f"odd/embedding_{name}.agentlog").read_bytes() for name in ("baseline", "nan"))
    result = scored(archive, *sides)
    assert pick(result.pairs, "tier", "hamming") == [("phash", 1)]
    assert pick(result.problems, "code") == ["bad_embedding"]


def test_the_first_blob_ref_may_come_late(archive):
    filler = [record("chunk", {"delta": "…"})] * 5000
    result = scored(archive, [*filler, ref("a", vec=[1, 0])], [*filler, ref("b", vec=[0, 1])])
    assert pick(result.pairs, "tier", "severity") == [("semantic", "severe")]
