"""The cards of datasets and models. Every figure in one comes from the folder that it describes."""

from rored_hub.cards.checks import check_card
from rored_hub.cards.datasets import write_dataset_card
from rored_hub.cards.models import write_model_card

__all__ = ["check_card", "write_dataset_card", "write_model_card"]
