"""Our loop against a plain `Trainer` script: the same MiniLM, marked sentences and settings (the paper's).

The script is a fair one: it pads each batch only to its longest row, and saves nothing. Ours writes its checkpoint.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import report_speed, seconds
from benchmarks.pairs import quiet_transformers, real_pairs, write_pairs

from rored.example import Example

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def ours(examples: list[Example], folder: Path) -> float:
    from rored_training.families.marker import make_task
    from rored_training.hardware import start_accelerator
    from rored_training.loop import fit
    from rored_training.recipe import load_recipe

    recipe = load_recipe("marker", [f"base_model={MODEL}", "loop.epochs=1", "validation=0"])
    task = make_task(recipe, write_pairs(folder, examples))
    accelerator = start_accelerator(recipe.loop.precision, None, folder)
    return seconds(lambda: fit(task, recipe.loop, recipe.seed, accelerator, folder))


def trainer(examples: list[Example], folder: Path) -> float:
    import transformers

    labels = sorted({example.relation for example in examples})
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    tokenizer.add_tokens(["<head>", "</head>", "<tail>", "</tail>"], special_tokens=True)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(MODEL, num_labels=len(labels))
    rows = [
        {**tokenizer(example.marked(), truncation=True, max_length=256), "labels": labels.index(example.relation)}
        for example in examples
    ]
    settings = transformers.TrainingArguments(
        folder,
        num_train_epochs=1,
        per_device_train_batch_size=32,
        learning_rate=2e-5,
        weight_decay=0.01,
        save_strategy="no",
        dataloader_pin_memory=False,
    )
    script = transformers.Trainer(model, settings, train_dataset=rows, processing_class=tokenizer)
    script.remove_callback(transformers.ProgressCallback)
    script.remove_callback(transformers.PrinterCallback)
    return seconds(script.train)


def main(count: int = 320) -> None:
    examples = real_pairs(count, "training")
    quiet_transformers()
    with tempfile.TemporaryDirectory() as folder:
        theirs, mine = (count / run(examples, Path(folder)) for run in (trainer, ours))
    report_speed("training", "examples/s", mine, "default Trainer", theirs, 2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
