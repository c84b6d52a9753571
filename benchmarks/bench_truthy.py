"""The truthy scan, against `zcat | grep`, which only picks the lines that link two items."""

import gzip
import random
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.dumps import TRUTHY_TRIPLES, fact, name
from benchmarks.measure import SHARED, report_speed, seconds

from rored_builder.wikipedia.truthy import scan_truthy

MEGABYTES = 2_000
PEER = "zcat \"$0\" | LC_ALL=C grep -cE '/prop/direct/P[0-9]+> <http://www.wikidata.org/entity/Q'"
ROMANIAN = set(range(1, 100_000_000, 200))  # one item in 200 has a Romanian page
LANGUAGES = "ast bn ca cs da de en es fi fr hu it ja nl pl pt ro ru sl sq sv tr uk zh".split()  # noqa: SIM905


def generated_items(count: int) -> bytes:
    """As in the dump, an item's lines are together, and most are its names and descriptions."""
    rng, lines = random.Random(0), []
    for item in rng.sample(range(1, 100_000_000), count):
        subject, label = f"<http://www.wikidata.org/entity/Q{item}>", name(item).encode("unicode_escape").decode()
        for language in rng.sample(LANGUAGES, 14):
            for predicate in ("www.w3.org/2000/01/rdf-schema#label", "schema.org/name", "schema.org/description"):
                lines.append(f'{subject} <http://{predicate}> "{label}"@{language} .\n')
        for _ in range(9):
            property_ = f"<http://www.wikidata.org/prop/direct/P{rng.randrange(9000)}>"
            lines.append(f'{subject} {property_} "{rng.getrandbits(40)}" .\n')
            lines.append(fact(item, rng.randrange(3000), rng.randrange(1, 100_000_000, 100)))
    return "".join(lines).encode()


def compare(what: str, triples: bytes, items: set[int], path: Path) -> None:
    copies = MEGABYTES * 10**6 // len(triples)
    path.write_bytes(gzip.compress(triples, 6) * copies)
    millions = triples.count(b"\n") * copies / 1e6
    ours = seconds(lambda: sum(1 for _ in scan_truthy(path, items)), repeats=2)
    theirs = seconds(lambda: subprocess.run(["sh", "-c", PEER, path], check=True, stdout=subprocess.DEVNULL), repeats=2)
    report_speed(f"truthy scan, {what}", "million triples/s", millions / ours, "zcat | grep", millions / theirs, 4)
    print(f"  at this rate, {TRUTHY_TRIPLES:,} triples take {TRUTHY_TRIPLES / 1e6 / millions * ours / 60:.0f} minutes")


if not (shutil.which("zcat") and shutil.which("grep")):
    print("truthy scan: skipped, as zcat or grep is missing")
else:
    with TemporaryDirectory() as folder:
        compare("generated", generated_items(2_000), ROMANIAN, Path(folder, "truthy.nt.gz"))
        if (real := SHARED / "wiki" / "real" / "truthy-head-10000.nt.gz").exists():
            items = ROMANIAN | {26}  # one of the sample's ten items
            compare("real triples", gzip.decompress(real.read_bytes()), items, Path(folder, "truthy.nt.gz"))
        else:
            print("truthy scan, real triples: skipped, as they are not here")
