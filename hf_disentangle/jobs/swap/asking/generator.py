"""A text generator on this machine. It replies as an endpoint would, in batches, and stops once it has answered."""

import inspect
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, DynamicCache
from transformers.cache_utils import DynamicLayer

from ....devices import choose_device
from ....errors import UsageError, first_line
from ....pretrained.batching import batches_of_tokens
from ....pretrained.kinds import network_config
from ....pretrained.loading import loading
from ....pretrained.tokenizing import require_vocabulary, token_limit
from .replies import CUT_SHORT, TOO_LONG, Reply, ReplyReader

LIKELIEST, FIRST_TOKENS, TOKENS_AT_ONCE, SHORTEST_PREFIX = 20, 3, 8192, 8


def load_generator(name: str, device: str | None, trust_remote_code: bool) -> tuple[Any, Any]:
    """On a CPU in float32, since in half precision a batch's shape alone moves a probability."""
    place = torch.device(choose_device(device))
    with loading(name):
        config = network_config(name)
        is_seq2seq = config.get("is_encoder_decoder") or config.get("model_type") in ("t5", "mt5", "bart")
        model = (AutoModelForSeq2SeqLM if is_seq2seq else AutoModelForCausalLM).from_pretrained(
            name, dtype=torch.float32 if place.type == "cpu" else "auto", trust_remote_code=trust_remote_code
        )
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=trust_remote_code)
    require_vocabulary(name, tokenizer)
    return model.to(place), tokenizer


class Generator:
    def __init__(self, model: Any, tokenizer: Any, reader: ReplyReader, temperature: float, most_tokens: int) -> None:
        self.model, self.tokenizer, self.reader = model.eval(), tokenizer, reader
        self.temperature, self.most_tokens = temperature, most_tokens
        self.limit = token_limit(tokenizer, model)
        ends = model.generation_config.eos_token_id
        self.ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
        self.padding = tokenizer.pad_token_id or 0
        self.special = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
        spellings = [cased for word in reader.spellings for cased in (word, word.capitalize(), word.upper())]
        # Their probabilities are read even where they are not among the likeliest.
        self.answer_tokens = sorted(
            {token for word in spellings for form in (word, f" {word}") for token in self.tokens_of(form)[:1]}
        )
        self.pieces: dict[int, str] = {}
        parameters = inspect.signature(model.forward).parameters
        self.cache_name = "cache" if "cache" in parameters else "past_key_values"  # it is being renamed
        # Padding between a prefix and the rest is harmless only where every layer attends to all, by given positions.
        self.shares_prefix = (
            not model.config.is_encoder_decoder
            and {"position_ids", self.cache_name} <= parameters.keys()
            and all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)
        )

    def tokens_of(self, text: str, **settings: bool) -> list[int]:
        return self.tokenizer(text, **{"add_special_tokens": False, "verbose": False, **settings})["input_ids"]

    def prompt_of(self, messages: list[dict[str, str]]) -> list[int]:
        """A marker such as `<|im_end|>` in a user's text stays text."""
        asked = messages[-1]["content"].strip()
        has_marker = any(marker in asked for marker in self.special)
        if not self.tokenizer.chat_template:
            joined = "\n\n".join(message["content"] for message in messages)
            return self.tokens_of(joined, add_special_tokens=True, split_special_tokens=has_marker)
        try:
            prompt = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        except Exception as error:  # a template raises what it likes
            raise UsageError(f"The model's chat template refuses these messages: {first_line(error)}") from error
        if not has_marker:
            return self.tokens_of(prompt)
        before, asked, after = prompt.rpartition(asked)
        return self.tokens_of(before) + self.tokens_of(asked, split_special_tokens=True) + self.tokens_of(after)

    def __call__(self, conversations: Sequence[list[dict[str, str]]]) -> list[Reply]:
        """Most replies open with their answer. Only the others are generated to their end."""
        prompts, replies = list(map(self.prompt_of, conversations)), dict[int, Reply]()
        rows = [row for row, prompt in enumerate(prompts) if len(prompt) < self.limit]
        for length in (FIRST_TOKENS, self.most_tokens) if not self.temperature else (self.most_tokens,):
            for batch in batches_of_tokens({row: len(prompts[row]) for row in rows}, TOKENS_AT_ONCE):
                given = self.replies([prompts[row] for row in batch], min(length, self.most_tokens))
                replies.update(zip(batch, given, strict=True))
            rows = [row for row in rows if replies[row].stop and self.most_tokens > length]
        return [replies.get(row, Reply(stop=TOO_LONG)) for row in range(len(prompts))]

    @torch.inference_mode()
    def replies(self, prompts: list[list[int]], length: int) -> list[Reply]:
        device, width, settings = self.model.device, max(map(len, prompts)), dict[str, Any]()
        shared = len(list(takewhile(lambda column: len(set(column)) == 1, zip(*prompts, strict=False)))) - 1
        if self.shares_prefix and len(prompts) > 1 and shared >= SHORTEST_PREFIX:
            prefix = torch.tensor([prompts[0][:shared]], device=device)
            settings[self.cache_name] = self.model.base_model(prefix, use_cache=True)[self.cache_name]
            settings[self.cache_name].batch_repeat_interleave(len(prompts))
        else:
            shared = 0
        rows = []
        for prompt in prompts:
            gap = len(prompt) if self.model.config.is_encoder_decoder else shared
            rows.append(prompt[:gap] + [-1] * (width - len(prompt)) + prompt[gap:])
        tokens = torch.tensor(rows, device=device)
        if self.temperature:
            settings["temperature"] = self.temperature
        transcript = Transcript(self, len(prompts))
        self.model.generate(
            input_ids=tokens.masked_fill(tokens < 0, self.padding),
            attention_mask=(tokens >= 0).long(),
            max_new_tokens=min(length, self.limit - width),
            do_sample=bool(self.temperature),
            num_beams=1,
            use_cache=True,
            pad_token_id=self.padding,
            logits_processor=[transcript.note_likeliest],
            stopping_criteria=[transcript.note_chosen],
            **settings,
        )
        return transcript.replies

    def piece(self, token: int) -> str:
        if token not in self.pieces:
            self.pieces[token] = self.tokenizer.decode([token])
        return self.pieces[token]


class Transcript:
    """What each row of a batch has said so far. A reply counts as cut short until it ends or has answered."""

    def __init__(self, generator: Generator, count: int) -> None:
        self.generator, self.replies = generator, [Reply(stop=CUT_SHORT)] * count
        self.chosen: list[list[int]] = [[] for _ in range(count)]

    def note_likeliest(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        self.logprobs = scores.float().log_softmax(-1)
        return scores

    def note_chosen(self, tokens: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        """Gives the rows that are done."""
        generator = self.generator
        likeliest = self.logprobs.topk(min(LIKELIEST, self.logprobs.shape[1])).indices.tolist()
        for row, (token, reply) in enumerate(zip(tokens[:, -1].tolist(), self.replies, strict=True)):
            if not reply.stop or token in generator.ends:
                self.replies[row] = reply._replace(stop="")
                continue
            self.chosen[row].append(token)
            text = generator.tokenizer.decode(self.chosen[row], skip_special_tokens=True)
            listed = list({token, *likeliest[row], *generator.answer_tokens})
            ranked = sorted(zip(self.logprobs[row, listed].tolist(), listed, strict=True))
            entry = text[len(reply.text) :], {generator.piece(each): logprob for logprob, each in ranked}
            stop = "" if generator.reader.is_settled(text) else CUT_SHORT
            self.replies[row] = Reply(text, [*reply.tokens, entry], stop)
        return torch.tensor([not reply.stop for reply in self.replies], device=tokens.device)
