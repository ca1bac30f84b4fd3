"""Trains a byte-level subword tokenizer, which can spell any text and so needs no unknown token."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

PAD, START, END = SPECIAL_TOKENS = ("<pad>", "<s>", "</s>")
SMALLEST_VOCABULARY = 256 + len(SPECIAL_TOKENS)
FEWEST_ROWS_OF_A_TOKEN = 3  # a tokenizer is shipped, so it must not spell out what one person wrote

# Places where a pre-tokenised corpus has a space and ordinary writing has none.
JOINS = (r"(?<=[\w)])(?=[.,!?;:]+(?:\s|$))", r"(?<=\w)(?=(?:n't|'s|'m|'d|'re|'ve|'ll)\b)")
SPACED_JOINS = (r" [.,!?;:]+(?:\s|$)", r" (?:n't|'s|'m|'d|'re|'ve|'ll)\b")


def train_tokenizer(texts: Sequence[str], vocab_size: int, max_length: int) -> PreTrainedTokenizerFast:
    """Ids run from the most frequent token to the rarest, which the tiered softmax relies on for its speed."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = corpus_conventions(texts)
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=vocab_size - len(SPECIAL_TOKENS),
        min_frequency=FEWEST_ROWS_OF_A_TOKEN,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)

    counts, merges = common_tokens(tokenizer, texts)
    by_frequency = sorted(counts, key=lambda token: (-counts[token], token))
    vocabulary = {token: index for index, token in enumerate([*SPECIAL_TOKENS, *by_frequency])}
    tokenizer.model = models.BPE(vocabulary, merges)
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"$A {END}", special_tokens=[(END, vocabulary[END])]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token=PAD,
        bos_token=START,
        eos_token=END,
        model_max_length=max_length,
        model_input_names=["input_ids", "attention_mask"],
        split_special_tokens=True,  # "</s>" in a user's text is text
        clean_up_tokenization_spaces=False,
    )


def common_tokens(tokenizer: Tokenizer, texts: Sequence[str]) -> tuple[dict[str, int], list[tuple[str, str]]]:
    """The counts and merges of the tokens that enough distinct rows hold. The trainer also counts repeats."""
    learned, counts = json.loads(tokenizer.to_str())["model"], Counter[int]()
    ids, rows = learned["vocab"], defaultdict[int, set[tuple[int, ...]]](set)
    for start in range(0, len(texts), 2000):
        for encoding in tokenizer.encode_batch_fast(list(texts[start : start + 2000])):
            counts.update(row := tuple(encoding.ids))
            for token in row:
                if len(rows[token]) < FEWEST_ROWS_OF_A_TOKEN:
                    rows[token].add(row)
    rare = set()
    for pair in sorted(learned["merges"], key=lambda pair: -len("".join(pair))):  # a token before its parts
        merged = ids["".join(pair)]
        for part in pair:
            rows[ids[part]].update(islice(rows[merged], FEWEST_ROWS_OF_A_TOKEN))
        if len(rows[merged]) < FEWEST_ROWS_OF_A_TOKEN:
            rare.add(merged)
            for part in pair:
                counts[ids[part]] += counts[merged]
    merges = [(left, right) for left, right in learned["merges"] if ids[left + right] not in rare]
    return {token: counts[index] for token, index in ids.items() if index not in rare}, merges


def characters_per_token(tokenizer: PreTrainedTokenizerFast, texts: Sequence[str]) -> float:
    probe = list(texts[:: max(1, len(texts) // 2000)])
    return round(sum(map(len, probe)) / sum(map(len, tokenizer(probe, verbose=False)["input_ids"])), 2)


def corpus_conventions(texts: Sequence[str]) -> normalizers.Normalizer:
    """If the corpus is lower-cased or pre-tokenised, later input is made so too: the model knows no other form."""
    sample = "\n".join(islice(texts, 5000))
    steps = [normalizers.NFC(), normalizers.Replace(Regex(r"\s+"), " "), normalizers.Strip()]
    if sample.islower():
        steps.append(normalizers.Lowercase())
    for joined, spaced in zip(JOINS, SPACED_JOINS, strict=True):
        if len(re.findall(spaced, sample)) > 20 * len(re.findall(joined, sample)):
            steps.append(normalizers.Replace(Regex(joined), " "))
    return normalizers.Sequence(steps)
