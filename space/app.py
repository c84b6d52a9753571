"""What the Hub runs. The variables RORED_MODEL and RORED_DATASET choose another model, and a dataset to browse."""

import os

from rored_space.server import serve

serve(os.environ.get("RORED_MODEL") or "bundled", os.environ.get("RORED_DATASET") or None).block_thread()
