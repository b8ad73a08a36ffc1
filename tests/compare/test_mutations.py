"""Seeded damage to real traces. Whatever happens to a file, it is accounted for."""

import gzip
import inspect
import json
import random
import sys
from itertools import product

import pytest

from tests.compare.archive import SHADOW, compare, inline, jsonl, metadata, pick, record, ref, screen

SOUND = [path.read_bytes() for path in sorted(SHADOW.rglob("*.agentlog")) if path.stat().st_size < 40_000]
ODD_VALUES = [
    None,
    True,
    -1,
    1e308,
    10**400,
    "",
    "\0",
    "\ud83d",
    "[REDACTED:x]",
    [],
    [[]],
    {},
    {"type": "image"},
]


def flip_bytes(rng, data):
    damaged = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        damaged[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(damaged)


def cut(rng, data):
    return data[: rng.randrange(len(data))]


def drop_a_stretch(rng, data):
    start = rng.randrange(len(data))
    return data[:start] + data[start + rng.randrange(900) :]


def shuffle_lines(rng, data):
    lines = data.split(b"\n")
    return b"\n".join(rng.choices(lines, k=len(lines)))


def damage_the_gzip(rng, data):
    return rng.choice([cut, flip_bytes])(rng, gzip.compress(data, mtime=0))


def swap_values(rng, data):
    def swapped(value):
        if rng.random() < 0.04:
            return rng.choice(ODD_VALUES)
        if isinstance(value, dict):
            return {key: swapped(item) for key, item in value.items()}
        return list(map(swapped, value)) if isinstance(value, list) else value

    return "".join(
        json.dumps(swapped(json.loads(line))) + "\n" for line in data.split(b"\n") if line
    ).encode()


MUTATIONS = [flip_bytes, cut, drop_a_stretch, shuffle_lines, damage_the_gzip, swap_values, swap_values]


@pytest.mark.parametrize(
    "settings",
    [{}, {"elements": False}, {"align": "positional"}, {"pair_by": "tag:task"}, {"pair_by": "session_tag"}],
    ids=str,
)
def test_every_mutated_trace_is_in_traces_exactly_once(archive, settings):
    rng, written = random.Random(str(settings)), []
    for number in range(200):
        sound = rng.choice(SOUND)
        for side in rng.sample(["baseline", "candidate"], rng.choice([1, 2, 2, 2])):
            content = rng.choice(MUTATIONS)(rng, sound) if rng.random() < 0.7 else sound
            written.append(str(archive.write(f"{side}/{number}.agentlog", content)))

    result = compare(archive.root, [SHADOW / "blobs"], **settings)

    paths = pick(result.traces, "baseline_path") + pick(result.traces, "candidate_path")
    assert sorted(filter(None, paths)) == sorted(written)
    assert len(set(pick(result.traces, "trace"))) == len(result.traces)
    assert set(pick(result.traces, "trace", drift=None)) <= set(pick(result.problems, "trace"))
    assert not set(pick(result.traces, "trace", drift="none")) & set(
        pick(result.problems, "trace", incomplete=True)
    )
    for trace in result.traces:
        for side in ("baseline", "candidate") if trace["status"] not in ("unreadable", "ambiguous") else ():
            indexes = [
                at for at in pick(result.pairs, f"{side}_index", trace=trace["trace"]) if at is not None
            ]
            assert indexes == list(range(trace[f"{side}_blobs"] or 0))


def test_a_trace_cut_inside_any_line_is_never_clean(archive):
    sound = (SHADOW / "shop/baseline/same.agentlog").read_bytes()
    for end in range(0, len(sound), 29):
        if b"\n" not in sound[max(end - 1, 0) : end + 1]:
            archive.pair(sound, sound[:end], str(end))
    verdicts = pick(archive.compare(elements=False).traces, "drift")
    assert len(verdicts) > 200
    assert "none" not in verdicts


@pytest.mark.parametrize("pair_by", ["path", "tag:task"])
def test_nesting_on_either_side_of_the_limit_gives_no_traceback(archive, pair_by):
    image = inline(screen())
    holders = [
        [metadata({"task": "DEEP"})],
        [record("tool_call", {"tool_name": "type", "arguments": "DEEP"}), ref("a")],
        [record("chat_request", {"messages": ["DEEP", image]})] * 2,
        [ref("a", blob_id="DEEP")],
        [ref("a", vec=[1], model="DEEP")],
    ]
    room = sys.getrecursionlimit() - len(inspect.stack(0))
    cases = list(product(holders, range(room - 50, room + 5)))
    for number, (records, depth) in enumerate(cases):
        content = jsonl(records).replace(b'"DEEP"', b"[" * depth + b"]" * depth)
        archive.pair(content, [ref("b", vec=[1]), ref("c")], str(number))
    result = archive.compare(elements=False, pair_by=pair_by)
    assert len(set(pick(result.traces, "baseline_path")) - {None}) == len(cases)
