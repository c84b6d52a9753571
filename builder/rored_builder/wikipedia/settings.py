"""The `[wikipedia]` table of a recipe."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from rored.downloads import fetch
from rored.recipes import Settings

_ROWIKI = "https://dumps.wikimedia.org/rowiki/{date}/rowiki-{date}"
_ROWIKI_SUMS = f"{_ROWIKI}-sha1sums.txt"


class WikipediaSettings(Settings):
    date: str = Field("latest", pattern=r"^(latest|\d{8})$")
    """Fills `{date}` in the addresses. Wikimedia keeps a dated dump for some months only."""
    articles: str = f"{_ROWIKI}-pages-articles-multistream.xml.bz2"
    page_props: str = f"{_ROWIKI}-page_props.sql.gz"
    truthy: str = "https://dumps.wikimedia.org/wikidatawiki/entities/latest-truthy.nt.gz"
    articles_checksum: str | None = None
    """ALGORITHM:HEX, or the URL of a sums file. For the default address, the one that Wikimedia publishes."""
    page_props_checksum: str | None = None
    truthy_checksum: str | None = None
    """Wikimedia publishes none for `latest-truthy`; gzip's own is checked as the file is read."""
    segmenter: Literal["rules", "spacy", "stanza"] = "rules"
    own_subject: bool = True
    """An article never links to itself, so its name in the text counts as a mention."""
    min_tokens: int = Field(5, ge=1)
    max_tokens: int = Field(80, ge=1)
    whole_sentences: bool = True
    """Drop what is no sentence: a list of names, an address, a caption."""
    workers: int = Field(0, ge=0)
    """Processes; 0 is one for each core."""

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.min_tokens > self.max_tokens:
            raise ValueError(f"min_tokens ({self.min_tokens}) is above max_tokens ({self.max_tokens})")
        return self

    def fetch_dumps(self) -> tuple[Path, Path, Path]:
        """The articles, page_props and truthy files, downloaded where they are URLs."""
        return self._fetch("articles"), self._fetch("page_props"), self._fetch("truthy")

    def _fetch(self, dump: str) -> Path:
        source, checksum = getattr(self, dump), getattr(self, f"{dump}_checksum")
        if checksum is None and source.startswith(_ROWIKI):
            checksum = _ROWIKI_SUMS
        return fetch(source.replace("{date}", self.date), checksum and checksum.replace("{date}", self.date))
