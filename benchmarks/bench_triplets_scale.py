"""Time and memory of the whole of `rored triplets` on 100,000 documents and queries, and on a tenth of that."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpora import write_corpus
from benchmarks.measure import RORED, run_process

LIMIT_MB = 4000


def main(sizes: list[int]) -> None:
    for size in sizes:
        with TemporaryDirectory() as folder:
            corpus, queries = write_corpus(Path(folder), size)
            usage = run_process([*RORED, "triplets", corpus, "--queries", queries, "--out", Path(folder) / "out"])
        verdict = "met" if usage.peak_mb < LIMIT_MB else "MISSED"
        print(
            f"triplets from {size:,} documents and as many queries: {usage.seconds:.1f} s ({usage.cpu_seconds:.1f} s of"
            f" CPU), {usage.peak_mb:,.0f} MB (limit {LIMIT_MB:,} MB, {verdict})",
            flush=True,
        )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10_000, 100_000])
