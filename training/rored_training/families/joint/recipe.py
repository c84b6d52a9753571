"""The settings of a joint model."""

from pydantic import Field

from rored_training.recipe import TrainRecipe


class Recipe(TrainRecipe):
    """`base_model` is a pretrained encoder, or a joint model to fine-tune: "bundled", a folder or a Hub id."""

    layers: int = Field(6, ge=1)
    vocabulary: int = Field(40_000, ge=1)
    """Layers and word pieces kept of a pretrained encoder."""
    head_learning_rate: float = Field(7e-4, gt=0)
    bundled_labels: bool = False
    """Also train on the sentences that the bundled model was trained on."""
    upstream: str | None = Field(None, exclude=True)
    """A folder with copies of the public files that hold those sentences, in place of downloading them."""
    written_per_epoch: int = Field(4500, ge=0)
    dataset_per_epoch: int = Field(700, ge=0)
    """Model-written sentences and rows of a dataset take turns, so many in each epoch."""
    dataset_weight: float = Field(0.3, ge=0)
    swap_names: float = Field(0.2, ge=0, le=1)
    """The chance that a name is replaced by another that fits its place."""
    min_precision: float = Field(0.75, ge=0, le=1)
    """On the validation sentences, at the threshold that is chosen."""
