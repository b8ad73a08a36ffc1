"""Runs one ONNX model on images.

PP-OCR's detector has a quarter of a million denormal weights, on which Intel's processors spend two thirds
of its time. onnxruntime can count them as zero, but it does so by switching the arithmetic of the thread
that first loads a model, for good. So the models have a thread of their own, and the caller's is untouched.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from pipeline.errors import PipelineError
from pipeline.screens.pixels.screen import Pixels


@cache
def _thread() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, "ocr")


os.register_at_fork(after_in_child=_thread.cache_clear)


class Network:
    def __init__(self, model: Path | bytes, *, tuned: bool = True) -> None:
        """A model that is not `tuned` loads sooner and runs slower."""
        # Read when the library starts; without it, onnxruntime reports to its makers.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        if not tuned:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.add_session_config_entry("session.disable_prepacking", "1")
        loading = _thread().submit(onnxruntime.InferenceSession, model, options, ["CPUExecutionProvider"])
        self._session = loading.result()
        self._input = self._session.get_inputs()[0].name
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, image: Pixels) -> list[Pixels]:
        """Every output of the model, for one RGB image."""
        planes = image.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C") / 127.5 - 1
        outputs: list[Pixels] = _thread().submit(self._session.run, None, {self._input: planes}).result()
        return outputs


@lru_cache(2)
def loaded(path: Path, version: str, *, eight_bits: bool = False) -> Network:
    """Every engine of a process shares the two models. `version` changes if their files do."""
    try:
        if not eight_bits:
            return Network(path)
        from pipeline.screens.read.ocr_eight_bits import in_eight_bits

        return Network(in_eight_bits(path, lambda model, image: Network(model, tuned=False)(image)))
    except Exception as error:
        raise PipelineError(f"The OCR model {path} cannot be loaded: {error}") from error
