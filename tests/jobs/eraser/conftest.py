import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from ...helpers import tiny_bert, write_rows

WORDS = ["[PAD]", "[UNK]", "[SEP]", "she", "he", "query", "passage", ":", *(f"w{number}" for number in range(60))]
MARKUP = "<script>alert(1)</script>"


def people(count, seed=0):
    rng = np.random.default_rng(seed)
    return [
        {"text": " ".join([who, *rng.choice(WORDS[8:], 4), MARKUP]), "gender": who}
        for who in ["she", "he"] * (count // 2)
    ]


def save_bert(folder, seed=0, **config):
    core = Tokenizer(models.WordLevel({word: place for place, word in enumerate(WORDS)}, "[UNK]"))
    core.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    core.post_processor = processors.TemplateProcessing("$A [SEP]", "$A [SEP] $B:1", [("[SEP]", 2)])
    names = ["input_ids", "token_type_ids", "attention_mask"]
    settings = {"pad_token": "[PAD]", "unk_token": "[UNK]", "model_max_length": 24, "model_input_names": names}
    PreTrainedTokenizerFast(tokenizer_object=core, **settings).save_pretrained(folder)
    model = tiny_bert(vocab_size=len(WORDS), initializer_range=0.2, **config)
    model.bert.embeddings.word_embeddings.weight.data.normal_(generator=torch.Generator().manual_seed(seed))
    model.save_pretrained(folder)
    return folder


def tower(folder, seed=0, mode="mean"):
    return [Transformer(str(save_bert(folder / f"bert{seed}", seed))), Pooling(16, mode)]


def save_encoder(folder, modules=None, **settings):
    model = SentenceTransformer(modules=modules or tower(folder), device="cpu", **settings)
    model.save(str(folder / "encoder"), create_model_card=False)
    return model


@pytest.fixture(scope="session")
def people_file(made_once):
    return made_once("people", lambda folder: write_rows(folder / "rows.jsonl", people(400))) / "rows.jsonl"


@pytest.fixture(scope="session")
def prompted(made_once):
    return (
        made_once(
            "prompted", lambda folder: save_encoder(folder, tower(folder, 0, "max"), prompts={"query": "query : "})
        )
        / "encoder"
    )


@pytest.fixture(scope="session")
def eraser_run(trained_once, prompted, people_file):
    flags = ["--dataset", people_file, "--attribute_column", "gender", "--prompt", "query", "--steps", 10]
    return trained_once("eraser", "train-eraser", prompted, *flags, "--method", "network")


@pytest.fixture
def erase(cli, people_file, tmp_path, quick_attackers):
    def run(*flags):
        data = ["--dataset", people_file, "--attribute_column", "gender", "--output_dir", tmp_path / "run"]
        return cli("train-eraser", tmp_path / "encoder", *data, *flags)

    return run
