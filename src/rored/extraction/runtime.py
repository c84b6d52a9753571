"""The int8 network on onnxruntime.

It reads one sentence at a time, on the caller's thread. Nothing is spent on padding, and since activations are
quantised call by call, a sentence gets the same scores whatever it is read beside.
"""

from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from rored.classifier import read_model_file
from rored.errors import RoredError
from rored.extraction.reader import SentenceReader
from rored.extraction.schema import Schema

ENCODER_FILE, SCORER_FILE, TOKENIZER_FILE = "encoder.onnx", "scorer.onnx", "tokenizer.json"


class OnnxNetwork:
    def __init__(self, folder: Path) -> None:
        self._encoder, self._scorer = (_session(folder / file) for file in (ENCODER_FILE, SCORER_FILE))

    def encode(self, ids: np.ndarray, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        states, tags = self._encoder.run(None, {"ids": ids[None], "shapes": shapes[None]})
        return states[0], tags[0]

    def score(self, states: np.ndarray, spans: np.ndarray) -> np.ndarray:
        return self._scorer.run(None, {"states": states[None], "spans": spans[None]})[0][0]


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for every length of sentence
    slower = ["SkipLayerNormFusion"]  # on a CPU, the fused kernel takes several times as long as its two parts
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"], disabled_optimizers=slower)


def open_reader(folder: Path) -> SentenceReader:
    described = read_model_file(folder)
    try:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        return SentenceReader(OnnxNetwork(folder), tokenizer, Schema.from_dict(described))
    except Exception as error:  # the errors of onnxruntime and tokenizers share no narrower base
        raise RoredError(f"{folder}: the model is damaged or incomplete ({error})") from None
