"""The two networks in rapidocr's wheel.

They are opened here by path, since rapidocr's own loader downloads a model that it misses.
"""

from pathlib import Path

import numpy as np
import onnxruntime
import rapidocr
from numpy.typing import NDArray

from chatsieve.features.pictures.worker.decoding import Pixels

DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNISER = "PP-OCRv6_rec_small.onnx"


class Model:
    def __init__(self, name: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # Every picture has another shape, so memory kept for the next one only piles up.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        path = Path(rapidocr.__file__).parent / "models" / name
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def run(self, pixels: Pixels) -> NDArray[np.float32]:
        """Both take a batch of BGR planes, from -1 to 1."""
        planes = pixels[:, :, ::-1].transpose(2, 0, 1).astype(np.float32) / 127.5 - 1
        [output] = self._session.run(None, {self._session.get_inputs()[0].name: planes[None]})
        return np.asarray(output)
