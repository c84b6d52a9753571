"""The CPU translator's chrF on FLORES devtest, before and after its names are restored."""

from benchmarks.measure import SHARED
from sacrebleu import corpus_chrf

from rored.text.normalize import normalize
from rored_builder.translation.machine import MachineTranslator
from rored_builder.translation.names import Names, simplify


def flores(language: str) -> list[str]:
    lines = (SHARED / "romanian" / f"{language}_Latn.devtest").read_text(encoding="utf-8").splitlines()
    return [normalize(line) for line in lines]


def main() -> None:
    if not SHARED.is_dir():
        print("chrF on FLORES: skipped, as it needs the real inputs in ../shared")
        return
    english, references = flores("eng"), [flores("ron")]
    model = MachineTranslator("google-t5/t5-small")
    outputs = model.translate([simplify(sentence) for sentence in english])
    raw = corpus_chrf([normalize(output) for output in outputs], references).score
    restored = corpus_chrf(list(map(Names(model.knows).restore, english, outputs)), references).score
    print(f"chrF on {len(english):,} FLORES sentences: {restored:.1f}; without restoring names: {raw:.1f}")


if __name__ == "__main__":
    main()
