"""`hide` under the trainer: gendered words are made alike in the model, and each batch is replaced by twins."""

import copy
from collections.abc import Mapping
from functools import partial
from itertools import groupby
from random import Random
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel, PreTrainedTokenizerBase, Trainer

from ..blinding.gender import hide_gender
from ..errors import UsageError
from ..people.names import NamePart, name_pools
from ..people.reading import Reading
from ..people.swaps import GENDER, NAMES
from ..people.tagger import NameTagger
from ..people.twins import TwinMaker
from ..people.words import GENDERS
from ..pretrained.tokenizing import token_limit
from .arguments import DisentangleArguments
from .terms import LossTerm

MOST_CACHED = 100_000  # texts, so that the tagger reads each once
SPARE_TOKENS = 16  # for names that are longer than those they replace
TEXT_INPUTS = ("input_ids", "attention_mask", "token_type_ids")


def twin_maker(args: DisentangleArguments, part: NamePart) -> TwinMaker:
    """A run is tested on the `held_out` names, since a model can learn to ignore just those that it is shown."""
    tagger = args.name_tagger and NameTagger(args.name_tagger, str(args.device))
    return TwinMaker(tagger, name_pools(part), seed=args.seed)


def drawn_twin(maker: TwinMaker, reading: Reading, hide: list[str], rng: Random) -> str:
    """Only what is to be hidden is drawn at random."""
    gender = rng.choice(GENDERS) if GENDER in hide or not reading.gender else reading.gender
    if NAMES in hide:
        return maker.renamed(reading, rng.choice(list(maker.pools)), gender, rng)
    return maker.version(reading, maker.origin_of(reading, rng), gender, rng, maker.slot_names(reading)[1])[0]


def decoded(tokenizer: PreTrainedTokenizerBase, rows: list[list[int]]) -> list[str] | None:
    """The text of each row of ids, or None if a row holds several texts."""
    special = {*tokenizer.all_special_ids} - {tokenizer.unk_token_id} | {tokenizer.pad_token_id}
    places = [[place for place, token in enumerate(ids) if token not in special] for ids in rows]
    if any(row and row[-1] - row[0] >= len(row) for row in places):
        return None
    words = {token: word.content for token, word in tokenizer.added_tokens_decoder.items() if word.single_word}
    return [text_of(tokenizer, [ids[place] for place in row], words) for ids, row in zip(rows, places, strict=True)]


def text_of(tokenizer: PreTrainedTokenizerBase, ids: list[int], words: Mapping[int, str]) -> str:
    """`words` are a blinded tokenizer's added tokens. Each took the space before it, and decodes without it."""
    decode, text = partial(tokenizer.decode, clean_up_tokenization_spaces=False), ""
    for is_word, run in groupby(ids, words.__contains__):
        if is_word:
            text += "".join(f" {words[token]}" for token in run)
        elif text:  # behind a token, since a decoder may strip the space that starts a text
            first = tokenizer.encode("a", add_special_tokens=False)
            text += decode([*first, *run])[len(decode(first)) :]
        else:
            text = decode(list(run))
    return text.removeprefix(" ") if ids and ids[0] in words else text


class TrainOnTwins(LossTerm):
    """It reads the texts back from the batch, so it serves any data set, streams and transforms too."""

    def __init__(self, args: DisentangleArguments, tokenizer: PreTrainedTokenizerBase) -> None:
        self.hide, self.maker = args.hide, twin_maker(args, "training")
        self.given = self.tokenizer = tokenizer
        self.readings: dict[str, Reading] = {}

    def blind(self, model: PreTrainedModel) -> PreTrainedTokenizerBase:
        """Changes the model in place, and gives the tokenizer to save with it."""
        if GENDER in self.hide:
            self.tokenizer = hide_gender(model, copy.deepcopy(self.given))
            model.get_input_embeddings().requires_grad_(False)
        self.limit = token_limit(self.tokenizer, model)
        return self.tokenizer

    def prepare(self, batch: dict[str, Any]) -> dict[str, Any]:
        ids: Tensor = batch["input_ids"]
        texts = decoded(self.given, ids.tolist())
        if texts is None:
            raise UsageError("hide needs one text in a row, and these rows have pairs. Join each pair into one text.")
        if len(self.readings) > MOST_CACHED:
            self.readings.clear()
        new = [text for text in dict.fromkeys(texts) if text not in self.readings]
        self.readings.update(zip(new, self.maker.read(new, everybody=True), strict=True))
        rng = Random(int(torch.randint(2**62, ())))
        twins = self.tokenizer(
            [drawn_twin(self.maker, self.readings[text], self.hide, rng) for text in texts],
            padding=True,
            truncation=True,
            max_length=min(self.limit, ids.shape[1] + SPARE_TOKENS),
            return_attention_mask=True,
            return_token_type_ids="token_type_ids" in batch,
            return_tensors="pt",
        )
        return {**batch, **{name: twins[name].to(ids.device) for name in TEXT_INPUTS if name in twins}}


def hidden_by_twins(trainer: Trainer) -> TrainOnTwins:
    tokenizer = trainer.processing_class
    if not isinstance(tokenizer, PreTrainedTokenizerBase) or tokenizer.pad_token is None:
        raise UsageError("hide needs the tokenizer, with a pad token. Give the trainer processing_class=tokenizer.")
    if not hasattr(trainer.model, "get_input_embeddings"):
        raise UsageError("hide needs a model of transformers that reads `input_ids`. Leave it out for this model.")
    if GENDER in trainer.args.hide and hasattr(trainer.model, "peft_config"):
        raise UsageError(
            "An adapter does not store the rows that hiding gender changes. Run `hf-disentangle blind MODEL --hide "
            "gender` first, and train the adapter on that model."
        )
    return TrainOnTwins(trainer.args, tokenizer)
