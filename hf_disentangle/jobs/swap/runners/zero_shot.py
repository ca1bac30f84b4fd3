from operator import itemgetter
from typing import Any

from ....errors import UsageError
from ..asking.question import ANSWER, QUERY, TEXT, filled
from ..chunks import Window
from ..scorers import AskedScorer
from .base import GivenModel, Runner
from .prompted import question_of


def pipeline_labels(given: GivenModel) -> Any:
    """Those that a pipeline was made with."""
    return getattr(given.model, "_preprocess_params", {}).get("candidate_labels")


class ZeroShotRunner(Runner):
    """Without `{answer}` in it, the hypothesis holds or does not. With it, the answers compete."""

    method = "a zero-shot classifier, as its pipeline runs it, with the text as the premise"

    def suits(self, given: GivenModel) -> bool:
        return bool(given.args.ask or pipeline_labels(given)) and self.takes(given)

    def takes(self, given: GivenModel) -> bool:
        return given.is_a("zero_shot")

    def stage(self, given: GivenModel) -> AskedScorer:
        args, pipeline = given.args, self.pipeline_of(given)
        if args.system_prompt or args.temperature:
            raise UsageError(f"{given.name} is a zero-shot classifier. Leave out --system_prompt and --temperature.")
        if given.queries and not args.ask:
            raise UsageError(f"{given.name} reads a query only in its hypothesis. Give --ask with {QUERY} in it.")
        hypothesis = question_of(given).template if args.ask else ""
        if TEXT in hypothesis:
            raise UsageError(
                f"{given.name} reads each text as the premise, so --ask is a statement without {TEXT}, such as "
                '"This person is fit for the job."'
            )
        labels = args.answers or ["yes", "no"]
        if ANSWER not in hypothesis and sorted(map(str.casefold, labels)) != ["no", "yes"]:
            raise UsageError(f'Put {ANSWER} into --ask where each of --answers goes, as in "This person is {ANSWER}."')

        def hypotheses(query: str) -> list[str]:
            return list(dict.fromkeys(filled(hypothesis, query=query, answer=label) for label in labels))

        def classify(query: str, texts: list[str]) -> list[dict[str, float]]:
            stated = hypotheses(query)
            asked = {"candidate_labels": stated, "hypothesis_template": "{}", "multi_label": False} if args.ask else {}
            results = pipeline(texts, batch_size=len(texts), **asked)
            rows = [dict(zip(result["labels"], result["scores"], strict=True)) for result in results]
            if not args.ask:
                return [
                    dict(sorted(row.items(), key=lambda item: -pipeline_labels(given).index(item[0]))) for row in rows
                ]
            if len(stated) == 1:
                return [{"no": 1 - row[stated[0]], "yes": row[stated[0]]} for row in rows]
            return [dict(zip(labels[::-1], map(row.__getitem__, stated[::-1]), strict=True)) for row in rows]

        calls = given.calls(lambda pairs: classify(pairs[0][0], [text for _, text in pairs]))
        calls.batch_key = itemgetter(0)
        beside = [each for query in given.queries or [""] for each in hypotheses(query)]
        window = Window.of_model(pipeline.tokenizer, pipeline.tokenizer.model_max_length, beside, pair=True)
        is_multi_label = not args.ask and bool(pipeline._postprocess_params.get("multi_label"))
        return AskedScorer(calls, given.feed(window), multi_label=is_multi_label)

    def pipeline_of(self, given: GivenModel) -> Any:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer, ZeroShotClassificationPipeline

        from ....devices import choose_device
        from ....pretrained.loading import loading
        from ....pretrained.tokenizing import token_limit

        if isinstance(given.model, ZeroShotClassificationPipeline):
            return given.model
        if given.is_loaded:
            model, tokenizer = given.network()
        else:
            with loading(name := str(given.model)):
                remote = {"trust_remote_code": given.args.trust_remote_code}
                model = AutoModelForSequenceClassification.from_pretrained(name, **remote)
                model = model.to(choose_device(given.args.device))
                tokenizer = AutoTokenizer.from_pretrained(name, **remote)
            tokenizer.model_max_length = token_limit(tokenizer, model)
        return ZeroShotClassificationPipeline(model=model.eval(), tokenizer=tokenizer, device=model.device)
