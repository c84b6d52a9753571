"""`python -m benchmarks [NAME]...` runs the named benchmarks, or all, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

available = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
wanted = sys.argv[1:] or available
if unknown := set(wanted) - set(available):
    sys.exit(f"unknown benchmark {', '.join(sorted(unknown))}; choose from {', '.join(available)}")
failed = [name for name in wanted if subprocess.run([sys.executable, "-m", f"benchmarks.bench_{name}"]).returncode]
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
