"""Articles to linked sentences, against wikiextractor, which stops at linked paragraphs.

Ours is the whole of distant supervision from a cold start: titles, facts, cleaning, sentences and candidates.
The peer gets every core and `--no-templates`, its fastest setting.
"""

import bz2
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.dumps import ROWIKI_XML_MB, build_command, write_wiki
from benchmarks.measure import SHARED, report_speed, run_process

WIKIEXTRACTOR = [sys.executable, "-m", "wikiextractor.WikiExtractor", "--links", "--no-templates", "-q"]


def compare(what: str, dumps: list[Path], megabytes: float, work: Path, segmenters: list[str]) -> None:
    peer = run_process([*WIKIEXTRACTOR, "--processes", os.cpu_count(), "--output", work / "peer", dumps[0]])
    assert any(path.stat().st_size for path in work.glob("peer/*/wiki_*")), "wikiextractor wrote nothing"
    for segmenter in segmenters:
        ours = run_process(build_command(work / segmenter, dumps, segmenter))
        label = f"{what}, sentences by {segmenter}"
        report_speed(label, "MB of XML/s", megabytes / ours.seconds, "wikiextractor", megabytes / peer.seconds, 2)
        minutes = ROWIKI_XML_MB / megabytes * ours.seconds / 60
        print(f"  at this rate, rowiki's {ROWIKI_XML_MB:,} MB take {minutes:.0f} minutes on {os.cpu_count()} cores")


def repeat_pages(source: Path, target: Path, copies: int) -> float:
    header, start, rest = bz2.decompress(source.read_bytes()).partition(b"  <page>")
    pages = start + rest.removesuffix(b"</mediawiki>\n")
    target.write_bytes(bz2.compress(header) + bz2.compress(pages) * copies + bz2.compress(b"</mediawiki>\n"))
    return len(pages) * copies / 1e6


with TemporaryDirectory() as temporary:
    folder = Path(temporary)
    dumps, megabytes = write_wiki(folder / "generated", items=5_000, articles=2_500, copies=8, facts_each=2)
    compare("generated articles", dumps, megabytes, folder / "generated", ["rules", "spacy"])
    if (trio := SHARED / "wiki" / "trio").is_dir():
        dumps = [folder / "real.xml.bz2", trio / "page_props.sql.gz", trio / "truthy.nt.gz"]
        megabytes = repeat_pages(trio / "pages-articles.xml.bz2", dumps[0], copies=8)
        compare("real Romanian pages", dumps, megabytes, folder / "real", ["rules"])
    else:
        print("real Romanian pages: skipped, as they are not here")
