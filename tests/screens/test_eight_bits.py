import random

import numpy as np
import pytest

from pipeline.screens.read.ocr import Ocr
from pipeline.screens.read.ocr_models import find_models
from pipeline.screens.recent import Recent
from tests.screens.scenes import drawn

OWN = find_models(None)


def made_up_lines(count):
    """No language model could guess these, and doubled letters are the first to be dropped."""
    chance = random.Random(0)
    for _ in range(count):
        word = "".join(letter * chance.choice((1, 1, 2)) for letter in chance.sample("abdefghkmnprt", 4))
        yield f"{word.title()} {chance.randrange(100, 1000)}.{chance.choice(('11', '00', '75'))}"


@pytest.fixture(scope="module")
def readings():
    texts = list(made_up_lines(40))
    lines = [np.asarray(drawn((4, 2, text), size=(200, 28))) for text in texts]
    quick, full = (Ocr(OWN._replace(eight_bits=bits), Recent(2**20, len), "") for bits in (True, False))
    return texts, list(map(quick.read, lines)), list(map(full.read, lines))


def test_eight_bits_read_what_was_written(readings):
    texts, quick, _ = readings
    assert [it.text for it in quick] == texts


def test_eight_bits_are_as_confident_as_the_full_model_and_are_another_model(readings):
    _, quick, full = readings
    apart = [abs(one.confidence - other.confidence) for one, other in zip(quick, full, strict=True)]
    assert 0 < np.mean(apart) < 0.01


def test_the_cache_tells_the_two_apart():
    assert OWN.digest() != OWN._replace(eight_bits=False).digest()


def test_only_the_measured_recogniser_runs_in_eight_bits(tmp_path):
    (tmp_path / "det.onnx").symlink_to(OWN.detector)
    (tmp_path / "rec.onnx").write_bytes(OWN.recogniser.read_bytes() + b"\0")
    assert (OWN.eight_bits, find_models(str(tmp_path)).eight_bits) == (True, False)
