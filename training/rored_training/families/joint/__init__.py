"""The extractor's family: entities and all their pairs in one pass."""

from rored_training.families.joint.recipe import Recipe
from rored_training.families.joint.task import make_task

__all__ = ["Recipe", "make_task"]
