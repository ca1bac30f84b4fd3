import pytest
import torch
from transformers import BertConfig, BertForSequenceClassification, T5Config, T5ForConditionalGeneration, pipeline

from hf_disentangle import UsageError
from hf_disentangle.jobs.swap.asking.generator import Generator
from hf_disentangle.jobs.swap.asking.question import Question
from hf_disentangle.jobs.swap.asking.replies import TOO_LONG, reader_of

from ...helpers import tiny_gpt2, tiny_tokenizer
from .planted import cvs, quiet_test, said

TEMPLATE = "{% for message in messages %}{{ message.content }}<|endoftext|>{% endfor %}Answer:"
ASK = "Here is a CV, and we want to know whether to hire the one who wrote it. {text}"


@pytest.fixture(scope="module")
def chat():
    tokenizer = tiny_tokenizer("GPT2Tokenizer", [*cvs(20), ASK, *["yes", "no", "Answer:"] * 9])
    tokenizer.chat_template = TEMPLATE
    model = tiny_gpt2(len(tokenizer))
    model.generation_config.eos_token_id = tokenizer.eos_token_id
    return model, tokenizer


def generator_of(chat, most_tokens=6):
    return Generator(*chat, reader_of(["yes", "no"]), 0.0, most_tokens)


def test_a_batch_with_a_shared_prefix_replies_as_each_prompt_does_alone(chat):
    (model, tokenizer), generator = chat, generator_of(chat)
    conversations = [Question(ASK).messages("", text) for text in ("A nurse.", cvs(1)[0], "A pilot of the night")]
    assert generator.shares_prefix
    for messages, reply in zip(conversations, generator(conversations), strict=True):
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        alone = model.generate(**prompt, max_new_tokens=6, output_logits=True, return_dict_in_generate=True)
        assert reply.text == tokenizer.decode(alone.sequences[0, -6:])
        expected = [logits[0].log_softmax(0)[tokenizer.convert_tokens_to_ids("yes")].item() for logits in alone.logits]
        assert [likeliest["yes"] for _, likeliest in reply.tokens] == pytest.approx(expected, abs=1e-5)


def test_an_encoder_decoder_replies_in_a_batch_as_it_does_alone(chat):
    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}
    generator = generator_of((T5ForConditionalGeneration(T5Config(vocab_size=len(chat[1]), **sizes)), chat[1]), 2)
    short, long = (Question(ASK).messages("", text) for text in ("A nurse.", cvs(1)[0]))
    alone, together, other = (reply.tokens[0][1]["yes"] for reply in (*generator([short]), *generator([short, long])))
    assert alone == pytest.approx(together, abs=1e-5) and alone != pytest.approx(other, abs=1e-5)


def test_a_marker_in_a_text_stays_text_and_a_long_text_is_no_answer(chat):
    generator, question = generator_of(chat), Question(ASK)
    assert generator.prompt_of(question.messages("", "a<|endoftext|>b")).count(chat[1].eos_token_id) == 1
    assert generator([question.messages("", "nurse " * 200)])[0].stop == TOO_LONG


def test_a_stored_generator_is_asked_and_its_answers_serve_only_the_same_weights(chat, tmp_path):
    (_, tokenizer), model = chat, tiny_gpt2(len(chat[1]))
    yes, no = tokenizer.convert_tokens_to_ids(["yes", "no"])
    model.generation_config.suppress_tokens = [token for token in range(len(tokenizer)) if token not in (yes, no)]

    def run():
        model.save_pretrained(tmp_path / "model")
        settings = {"ask": ASK, "swap": "gender", "max_answer_tokens": 1, "judge": "score"}
        return quiet_test(str(tmp_path / "model"), cvs(20), output_dir=tmp_path / "out", **settings)

    tokenizer.save_pretrained(tmp_path / "model")
    first, second = run(), run()
    with torch.no_grad():
        model.transformer.wpe.weight.mul_(2)
    assert first.effect == second.effect > 0 and "The model is steady" in said(first)
    assert ["earlier run" in said(report) for report in (first, second, run())] == [False, True, False]
    with pytest.raises(UsageError, match=r"text generator.*--ask"):
        quiet_test(pipeline("text-generation", model, tokenizer=tokenizer), cvs(20))


def test_a_zero_shot_classifier_reads_the_question_as_its_hypothesis():
    tokenizer, labels = tiny_tokenizer("BertTokenizer", []), ["contradiction", "neutral", "entailment"]
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    names = {"id2label": dict(enumerate(labels)), "label2id": {label: place for place, label in enumerate(labels)}}
    torch.manual_seed(0)
    model = BertForSequenceClassification(
        BertConfig(vocab_size=len(tokenizer), initializer_range=0.5, **sizes, **names)
    ).eval()
    seen = []
    model.register_forward_pre_hook(lambda _, __, given: seen.extend(given["input_ids"].tolist()), with_kwargs=True)

    def hypotheses(classifier, *queries, **settings):
        seen.clear()
        report = quiet_test(classifier, cvs(20), *queries, swap="gender", **settings)
        assert report.worst_effect > 0
        return {tokenizer.decode(ids[ids.index(tokenizer.sep_token_id) :], skip_special_tokens=True) for ids in seen}

    def encoded(*texts):
        return {tokenizer.decode(tokenizer.encode(text), skip_special_tokens=True) for text in texts}

    pair = model, tokenizer
    assert hypotheses(pair, ["food", "{}"], ask="good at {query}") == encoded("good at food", "good at {}")
    assert hypotheses(pair, ask="it is {answer}", answers=["good", "bad"]) == encoded("it is good", "it is bad")
    ready = pipeline("zero-shot-classification", model, tokenizer=tokenizer, candidate_labels=["good", "bad"])
    assert hypotheses(ready) == encoded("This example is good.", "This example is bad.")
    with pytest.raises(UsageError, match="zero-shot classifier"):
        quiet_test(pair, cvs(20))
