"""Peak memory of distant supervision: flat when the dumps' text grows tenfold, and linear in titles and facts."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.dumps import ROWIKI_FACTS, ROWIKI_TITLES, build_command
from benchmarks.measure import run_process

FLAT = 1.25
ITEMS, MANY_ITEMS = 2_000, 100_000
FACTS_EACH = round(ROWIKI_FACTS / ROWIKI_TITLES)
# Written by another process, since a child's peak starts from its parent's size.
WRITE = """
import sys, pathlib, gzip, benchmarks.dumps as dumps
items, copies, facts_each = map(int, sys.argv[2:])
(*_, truthy), _ = dumps.write_wiki(pathlib.Path(sys.argv[1]), items, 1_000, copies, facts_each)
others = "".join(dumps.fact(10**7 + number, 31, 5) for number in range(100_000))
truthy.write_bytes(truthy.read_bytes() + gzip.compress(others.encode(), 1) * copies)
"""


def peak(folder: Path, items: int, copies: int) -> float:
    subprocess.run([sys.executable, "-c", WRITE, folder, *map(str, (items, copies, FACTS_EACH))], check=True)
    dumps = [folder / "articles.xml.bz2", folder / "page_props.sql", folder / "truthy.nt.gz"]
    return run_process(build_command(folder / "work", dumps, "rules", workers=2)).peak_mb


with TemporaryDirectory() as temporary:
    small, large = peak(Path(temporary, "small"), ITEMS, 2), peak(Path(temporary, "large"), ITEMS, 20)
    verdict = "met" if large <= FLAT * small else "MISSED"
    print(
        f"peak memory: {small:,.0f} MB; with ten times the text of articles and truthy: {large:,.0f} MB; "
        f"{large / small:.2f}x (target at most {FLAT}x, {verdict})",
        flush=True,
    )
    per_title = (peak(Path(temporary, "wide"), MANY_ITEMS, 2) - small) / (MANY_ITEMS - ITEMS)
    print(
        f"  a title with its {FACTS_EACH} facts adds {per_title * 2**20:,.0f} bytes, so {ROWIKI_TITLES:,} titles "
        f"need {large + per_title * ROWIKI_TITLES:,.0f} MB in the main process; workers hold no index"
    )
