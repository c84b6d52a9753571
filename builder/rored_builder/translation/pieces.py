"""The subword pieces of T5 and Marian models, without the seconds that importing transformers takes."""

from dataclasses import dataclass
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from rored.errors import RoredError


@dataclass(frozen=True)
class Pieces:
    _processor: SentencePieceProcessor
    _prefix: list[str]

    def encode(self, text: str) -> list[str]:
        return [*self._prefix, *self._processor.encode(text, out_type=str), "</s>"]

    def decode(self, pieces: list[str]) -> str:
        return "".join(pieces).replace("▁", " ").strip()

    def is_whole(self, word: str) -> bool:
        return not self._processor.is_unknown(self._processor.piece_to_id(f"▁{word}"))


def open_pieces(folder: Path) -> Pieces:
    if (t5 := folder / "spiece.model").exists():
        processor = SentencePieceProcessor(str(t5))
        return Pieces(processor, processor.encode("translate English to Romanian:", out_type=str))
    if (marian := folder / "source.spm").exists():
        # A Marian model of many target languages is told which one by a token of its vocabulary.
        vocabulary = "".join(path.read_text(encoding="utf-8") for path in folder.glob("*vocab*.json"))
        language = [token for token in (">>ron<<", ">>ro<<") if f'"{token}"' in vocabulary]
        return Pieces(SentencePieceProcessor(str(marian)), language[:1])
    raise RoredError("neither a T5 nor a Marian model: it has no spiece.model and no source.spm")
