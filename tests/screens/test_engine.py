import shutil
import subprocess
import sys

import pytest

from pipeline.errors import PipelineError
from pipeline.media import Shot
from pipeline.screens.engine import Engine
from pipeline.screens.read.ocr_models import find_models, model_files
from pipeline.settings import IgnoreRule, ScreenSettings
from tests.screens.scenes import drawn, retext, said

BEFORE, AFTER = drawn((40, 40, "Total $42")), drawn((40, 40, "Total $48"))
IMPORTS = """
import sys
from pathlib import Path
from pipeline.runner.cache import DiskCache
from pipeline.screens.engine import Engine
from pipeline.media import Shot
from pipeline.settings import ScreenSettings

shots = [Shot.of(Path(name).read_bytes()) for name in ("a.png", "b.png")]
diff = Engine(ScreenSettings(), DiskCache("cache", 10**7)).compare(*shots, ())
print(diff.changes[0].after_text, [name for name in ("cv2", "onnxruntime") if name in sys.modules])
"""


def test_a_cached_pair_loads_no_model(tmp_path):
    BEFORE.save(tmp_path / "a.png")
    AFTER.save(tmp_path / "b.png")

    cold, warm = (
        subprocess.check_output([sys.executable, "-c", IMPORTS], cwd=tmp_path, text=True) for _ in range(2)
    )

    assert cold == "Total $48 ['cv2', 'onnxruntime']\n"
    assert warm == "Total $48 []\n"


def test_reading_leaves_the_callers_arithmetic_as_it_was(tmp_path):
    BEFORE.save(tmp_path / "a.png")
    AFTER.save(tmp_path / "b.png")
    halving = "print(sys.float_info.min / len('ab') > 0)"

    printed = subprocess.check_output([sys.executable, "-c", IMPORTS + halving], cwd=tmp_path, text=True)

    assert printed.splitlines() == ["Total $48 ['cv2', 'onnxruntime']", "True"]


def test_the_cache_does_not_answer_for_other_rules(compare):
    assert compare(BEFORE, AFTER, []).drift == "moderate"
    assert compare(BEFORE, AFTER, [IgnoreRule(name="price", text=r"\$\d+")]).drift == "none"


def test_models_come_from_the_folder_that_the_settings_name(compare, engine, tmp_path):
    for model in model_files(None):
        shutil.copy(model, tmp_path)
    settings = ScreenSettings(ocr_models=str(tmp_path))
    assert said(compare(BEFORE, AFTER, using=Engine(settings))) == [("changed", "Total $42", "Total $48")]

    find_models(str(tmp_path)).recogniser.write_bytes(b"cut short")
    with pytest.raises(PipelineError, match="cannot be loaded"):
        compare(BEFORE, AFTER, using=Engine(settings, engine.cache))


def test_a_folder_without_models_names_the_setting(compare, tmp_path):
    with pytest.raises(PipelineError, match=r"screens\.ocr_models"):
        compare(BEFORE, AFTER, using=Engine(ScreenSettings(ocr_models=str(tmp_path))))


def test_inspecting_gives_the_same_changes_and_counts_the_rest(shoot, engine):
    before, after = Shot.of(shoot()), Shot.of(shoot(retext("Tallinn", "Tromsø")))

    whole = engine.inspect(before, after, ())

    assert whole.diff.changes == engine.compare(before, after, ()).changes
    assert len(whole.unchanged) == len(whole.elements) - 1 > 45
    assert whole.diff.context_similarity == 1
