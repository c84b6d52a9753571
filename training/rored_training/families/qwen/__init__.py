"""A chat model with a LoRA adapter that answers with a label's name: the paper's Qwen-RoRED."""

from rored_training.families.qwen.adapter import Recipe, load, make_task

__all__ = ["Recipe", "load", "make_task"]
