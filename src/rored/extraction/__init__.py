"""Raw text in, entities and facts out."""

import os

# onnxruntime reports to its makers, under a lasting device id, unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
