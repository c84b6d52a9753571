"""`qwen`'s label prediction against batched `generate`: the same tuned SmolLM2, prompt of 102 labels and sentences.

A few steps of tuning first teach the model to answer with a label at all. Our reading of the prompt, which happens
once for a loaded model, is timed apart: a real test set has thousands of rows.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.measure import report_speed, seconds
from benchmarks.pairs import quiet_transformers, real_pairs, write_pairs

from rored.classifier import open_classifier
from rored.example import NO_RELATION, Example
from rored.relations import describe, inventory
from rored.text.spans import Span

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LESSONS = [
    ("P17", "Iași", " e în ", "România"),
    ("P50", "Ion", ", de ", "Rebreanu"),
    ("P27", "Ana Pop", " e ", "română"),
    ("P106", "Dan Lupu", ", un ", "pictor"),
]


def tuned_model(folder: Path) -> Any:
    from rored_training.families.qwen.model import ChatLabeller
    from rored_training.families.qwen.prompt import answer_names, system_prompt
    from rored_training.recipe import load_recipe
    from rored_training.run import train

    lessons = [
        Example(head + link + tail, Span(0, len(head)), Span(0, len(tail)).shifted(len(head + link)), relation)
        for relation, head, link, tail in LESSONS
    ]
    changes = [f"base_model={MODEL}", "loop.epochs=8", "loop.accumulation=1", "loop.learning_rate=1e-3"]
    train(load_recipe("qwen", changes), write_pairs(folder, lessons), folder / "model")
    tuned: Any = open_classifier(folder / "model")
    labels = {label: describe(label).label for label in [NO_RELATION, *inventory()][:102]}
    names = answer_names(labels)
    answers = dict(zip(labels, names, strict=True))
    return ChatLabeller(tuned.network, tuned.tokenizer, answers, system_prompt(names), tuned.max_length)


def generate(model: Any, examples: list[Example]) -> list[str]:
    system = {"role": "system", "content": model.system}
    chats = [[system, {"role": "user", "content": example.marked()}] for example in examples]
    model.tokenizer.padding_side = "left"
    inputs = model.tokenizer.apply_chat_template(chats, add_generation_prompt=True, padding=True, return_tensors="pt")
    written = model.network.generate(**inputs.to(model.network.device), max_new_tokens=16, do_sample=False)
    return model.tokenizer.batch_decode(written[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)


def main(count: int = 16) -> None:
    examples = real_pairs(count, "label prediction")
    quiet_transformers()
    with tempfile.TemporaryDirectory() as folder:
        model = tuned_model(Path(folder))
    names = list(model.answers.values())
    ours: list[str] = []
    theirs: list[str] = []
    once = seconds(lambda: model.predict([Example("A b", Span(0, 1), Span(2, 3))]))
    our_time = seconds(lambda: ours.extend(names[best] for best in model.predict(examples).argmax(1)))
    their_time = seconds(lambda: theirs.extend(generate(model, examples)))
    report_speed("label prediction", "examples/s", count / our_time, "batched generate", count / their_time, 5)
    valid = [(mine, other) for mine, other in zip(ours, theirs, strict=True) if other in names]
    same = sum(mine == other for mine, other in valid)
    print(
        f"  the prompt took {once:.1f} s, once; generate gave {len(valid)} valid labels of {count} "
        f"({len({other for _, other in valid})} distinct), and ours was the same for {same}"
    )
    if not valid or same < len(valid):
        sys.exit("label prediction: the labels differ from generate's, or it gave no valid one")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
