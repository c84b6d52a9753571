"""Any Hub encoder, with marker tokens around the two entities."""

import torch
from pydantic import Field
from transformers import AutoConfig, AutoTokenizer

from rored.errors import RoredError
from rored_training.pairs.data import read_pair_data
from rored_training.pairs.encoder import MarkedEncoder
from rored_training.pairs.marking import MARKERS
from rored_training.pairs.task import PairTask
from rored_training.pretrained import loading
from rored_training.recipe import TrainRecipe

_LOOK_ALIKES = ("[", "]", "(", ")")  # a new marker starts as a token that the model knows to enclose things


class Recipe(TrainRecipe):
    max_length: int = Field(256, ge=16)
    layers: int | None = Field(None, ge=1)
    """Keep only this many of the encoder's layers, from the bottom."""


def make_task(recipe: Recipe, data: str) -> PairTask:
    rows = read_pair_data(data, recipe.validation, recipe.seed)
    with loading(f"base_model {recipe.base_model}"):
        depth = AutoConfig.from_pretrained(recipe.base_model).num_hidden_layers
        tokenizer = AutoTokenizer.from_pretrained(recipe.base_model)
    if tokenizer.pad_token_id is None or not tokenizer("").input_ids:
        raise RoredError(f"base_model {recipe.base_model}: not an encoder like BERT; for a chat model use `qwen`")
    if (recipe.layers or depth) > depth:
        raise RoredError(f"layers: {recipe.layers} is more than the {depth} that {recipe.base_model} has")
    labels = list(rows.labels)
    network = MarkedEncoder.pretrained_network(recipe.base_model, labels, num_hidden_layers=recipe.layers or depth)

    # A base model that was trained here before has its markers already.
    if tokenizer.add_tokens(list(MARKERS), special_tokens=True):
        if len(tokenizer) > network.get_input_embeddings().num_embeddings:
            network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        known = [ids[-1] for ids in tokenizer(list(_LOOK_ALIKES), add_special_tokens=False).input_ids]
        with torch.no_grad():
            table = network.get_input_embeddings().weight
            table[tokenizer.convert_tokens_to_ids(list(MARKERS))] = table[known]
    return MarkedEncoder(network, tokenizer, labels, recipe.max_length).task(rows)


load = MarkedEncoder.load
