"""CPU translation against batched `transformers` `generate`: the same model, sentences, decoding and cores."""

import os
import tempfile
from importlib.resources import files
from pathlib import Path

import torch
from benchmarks.measure import SHARED, report_speed, seconds
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from rored.batching import batched
from rored_builder.translation.fewrel import read_fewrel
from rored_builder.translation.machine import MachineTranslator

MODEL = "google-t5/t5-small"
SENTENCES = 192


def sentences() -> list[str]:
    real = SHARED / "fewrel" / "val_wiki.json.gz"
    path = real if real.exists() else Path(str(files("rored_builder") / "recipes" / "sample" / "fewrel.json"))
    examples, _ = read_fewrel([path], SENTENCES)
    return list(dict.fromkeys(example.marked(("[ ", "]"), ("[ ", "]")) for example in examples))


def generate_seconds(texts: list[str]) -> float:
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)

    def generate(texts: list[str]) -> None:
        prompts = [f"translate English to Romanian: {text}" for text in texts]
        for batch in batched(sorted(prompts, key=lambda prompt: len(tokenizer.encode(prompt))), 32):
            inputs = tokenizer(batch, padding=True, return_tensors="pt")
            outputs = model.generate(**inputs, num_beams=1, max_new_tokens=2 * inputs["input_ids"].shape[1] + 8)
            tokenizer.batch_decode(outputs, skip_special_tokens=True)

    generate(["Warm up."])
    return seconds(lambda: generate(texts))


def main() -> None:
    texts = sentences()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["RORED_CACHE"] = cache
        translator = MachineTranslator(MODEL, threads=torch.get_num_threads())
        translator.translate(["Warm up."])
        ours = seconds(lambda: translator.translate(texts))
    what = f"CPU translation of {len(texts)} sentences on {translator.threads} cores"
    report_speed(what, "sentences/s", len(texts) / ours, "generate", len(texts) / generate_seconds(texts), target=3)


if __name__ == "__main__":
    main()
