import json
import shutil

import pytest
import torch
from transformers import AutoModel, pipeline

from hf_disentangle.models import GruStyleConfig, GruStyleModel

IDS = torch.tensor([[5, 300, 7, 9, 2], [11, 12, 2, 0, 0], [2, 0, 0, 0, 0]])


def random_model(**settings):
    torch.manual_seed(0)
    config = GruStyleConfig(style_names=["a", "b", "c"], vocab_size=400, hidden_size=16, latent_size=8, **settings)
    model = GruStyleModel(config).eval()
    for parameter in model.decoder.gru.parameters():
        parameter.data *= 6  # so that the state decides the next token
    return model


@pytest.mark.parametrize("beams", [1, 3])
def test_the_cache_changes_no_token(beams):
    model = random_model()
    cached, plain = (
        model.generate(IDS, style=["a", "c", "b"], num_beams=beams, max_new_tokens=8, use_cache=use)
        for use in (True, False)
    )
    assert torch.equal(cached, plain)
    assert len(cached.unique()) > 6


def test_sampling_varies_and_the_style_matters():
    model = random_model()
    samples = model.generate(IDS[:1], style="a", do_sample=True, num_return_sequences=4, max_new_tokens=6)
    assert len(samples.unique(dim=0)) > 1
    assert not torch.equal(*(model.generate(IDS, style=style, max_new_tokens=6) for style in "ab"))


def test_padding_on_either_side_leaves_the_latent_alone():
    model = random_model()
    latents = [model(torch.tensor([ids])).latent for ids in ([11, 12, 2], [11, 12, 2, 0, 0], [0, 0, 11, 12, 2])]
    torch.testing.assert_close(latents[1:], latents[:1] * 2)


def test_z_is_the_only_path_from_encoder_to_decoder():
    model = random_model()
    model.encoder.to_latent.weight.data.zero_()
    logits = model(IDS, style_ids=torch.zeros(3, dtype=int), decoder_input_ids=torch.ones(3, 4, dtype=int)).logits
    torch.testing.assert_close(logits[0], logits[1])


def test_the_training_loss_is_the_cross_entropy_of_the_logits():
    model, labels = random_model(latent_noise=0.0), IDS.masked_fill(IDS == 0, -100)
    batch = {"input_ids": IDS, "labels": labels, "style_ids": torch.arange(3)}
    expected = torch.nn.functional.cross_entropy(model(**batch).logits.transpose(1, 2), labels)
    torch.testing.assert_close([model(**batch).loss, model.train()(**batch).loss], [expected] * 2)


@pytest.mark.parametrize("tied", [True, False])
def test_a_saved_model_reloads_with_equal_outputs(tmp_path, tied):
    model = random_model(tie_word_embeddings=tied)
    model.save_pretrained(tmp_path)
    loaded, info = AutoModel.from_pretrained(tmp_path, output_loading_info=True)
    assert not info["missing_keys"] and not info["unexpected_keys"]
    assert (loaded.decoder.softmax.weight is loaded.encoder.embed_tokens.weight) == tied
    batch = {"input_ids": IDS, "labels": IDS, "style_ids": torch.arange(3)}
    assert torch.equal(loaded(**batch).logits, model(**batch).logits)


def test_a_newer_format_is_refused_by_name(tmp_path, style_model, reviews_csv, cli):
    shutil.copytree(style_model, tmp_path, dirs_exist_ok=True)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps({**config, "format_version": 99}))
    result = cli("rewrite", tmp_path, reviews_csv, "--to", "positive")
    assert result.status == 2 and "format version 99" in result.err


def test_the_pipeline_takes_text_and_a_label_name(style_model):
    rewrite, texts = pipeline("style-transfer", model=str(style_model)), ["the tea was poor today .", "great pie"]
    singly = [rewrite(text, to="Positive") for text in texts]
    assert singly == rewrite(texts, to="positive", batch_size=2)
    assert len(rewrite(texts[0], to="negative", num_beams=3, num_return_sequences=3)) == 3
    with pytest.raises(ValueError, match="negative, positive"):
        rewrite(texts[0], to="happy")
