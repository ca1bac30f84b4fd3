"""What every kind of rewriter does around its own rewriting: it finds the prose, and says how the rewrite went."""

from collections.abc import Sequence
from typing import Any

from transformers import PreTrainedTokenizerBase

from .known_words import GLUED, unglued, whole_words
from .languages import foreign_language
from .prose import Prose
from .rewrite_status import Reason, RewriteOutcome, StatusCheck, failure
from .sentences import sentences_of
from .style_model import CheckedRewrite, Request, Rewrite
from .swearing import rude_words, swear_count

LONGEST_REWRITTEN = 50_000  # characters


class CheckedRewriter:
    """A model's `rewriter`, to which the other options go, with each rewrite's status."""

    def __init__(
        self,
        model: Any,
        tokenizer: PreTrainedTokenizerBase,
        *,
        keep_failed_input: bool = False,
        rewrite_quotes: bool = False,
        **options: Any,
    ) -> None:
        self.model, self.tokenizer, self.rewrite = model, tokenizer, model.rewriter(tokenizer, **options)
        self.keep_failed_input, self.skip_quotes = keep_failed_input, not rewrite_quotes
        self.judge = getattr(self.rewrite, "judge", None) or model.style_judge(tokenizer)  # its own may remember
        self.pieces_of = str.splitlines if model.cuts_texts else sentences_of
        self.check = StatusCheck(self.judge, model.status_limits, self.pieces_of, model.fluency_judge(tokenizer))

    def __call__(self, requests: Sequence[Request]) -> list[list[CheckedRewrite]]:
        """Each request's rewrites, the best first."""
        found = [self.prose_of(request.text) for request in requests]
        readable = {row: prose for row, prose in enumerate(found) if isinstance(prose, Prose)}
        asked = [requests[row]._replace(text=prose.reading) for row, prose in readable.items()]
        written = self.rewrite(asked) if asked else []
        attempts = [
            (row, ask, each) for row, ask, rewrites in zip(readable, asked, written, strict=True) for each in rewrites
        ]
        outcomes = self.check([(ask.text, each.text, ask.target) for _, ask, each in attempts])
        results = [
            [] if isinstance(reading, Prose) else [CheckedRewrite(request.text, None, "failed", reading)]
            for request, reading in zip(requests, found, strict=True)
        ]
        for (row, ask, each), outcome in zip(attempts, outcomes, strict=True):
            results[row].append(self.finished(readable[row], ask.target, each, outcome))
        return results

    def prose_of(self, text: str) -> Prose | str:
        """Or why the text is not rewritten at all."""
        if len(text) > LONGEST_REWRITTEN:
            return Reason.TOO_LONG.format(LONGEST_REWRITTEN)
        prose, languages = Prose(text, self.skip_quotes), self.model.config.languages
        if not prose.has_words and any(map(str.isalpha, text)):
            return Reason.NO_PROSE.value
        if languages and foreign_language(prose.writers_words, languages, whole_words(self.tokenizer)):
            return Reason.LANGUAGE.format(", ".join(languages))
        return prose

    def finished(self, prose: Prose, target: int, rewrite: Rewrite, outcome: RewriteOutcome) -> CheckedRewrite:
        text, fits = prose.rewritten(rewrite.text)
        if reason := self.overlooked(prose, target, rewrite.text) or (None if fits else Reason.MARKUP):
            outcome = failure(reason)
        given_back = self.keep_failed_input and outcome.status == "failed"
        return CheckedRewrite(prose.text if given_back else text, rewrite.score, *outcome)

    def overlooked(self, prose: Prose, target: int, new: str) -> Reason | None:
        """What the model's judge of style does not see."""
        config, limits = self.model.config, self.model.status_limits
        is_civil = config.is_civil(target)
        # A handle says nothing of sentiment, but it can be rude.
        glued = [word for word in GLUED.findall(new) if is_civil or not word.startswith("@")]
        hidden = [words for word in dict.fromkeys(glued) if (words := unglued(word, whole_words(self.tokenizer)))]
        if is_civil and rude_words("\n".join([new, prose.unread, *hidden])):
            return Reason.RUDE
        if is_civil and any(map(rude_words, prose.doubtful_quotations)):
            return Reason.QUOTED
        if not config.may_swear(target) and swear_count(new) > swear_count(prose.reading):
            return Reason.SWEARS
        sentences = [sentence for words in hidden for sentence in sentences_of(words)]
        judged = self.judge(sentences, [target] * len(sentences)) if sentences else []
        if not all(limits.in_style(judgement) or judgement.is_neutral for judgement in judged):
            return Reason.HIDDEN
        return Reason.CUT if any(map(self.is_cut, self.pieces_of(prose.reading))) else None

    def is_cut(self, piece: str) -> bool:
        limit = self.tokenizer.model_max_length
        parts = self.model.splitter(self.tokenizer)(piece) if len(piece.encode(errors="replace")) >= limit else []
        return any(len(self.tokenizer(part, verbose=False)["input_ids"]) > limit for part in parts)
