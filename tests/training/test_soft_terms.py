from types import SimpleNamespace

import numpy as np
import pytest
import torch

from hf_disentangle.models import SoftAutoencoderConfig, SoftAutoencoderModel
from hf_disentangle.models.modeling_soft import gumbel_softmax
from hf_disentangle.training.collators import AutoencoderCollator
from hf_disentangle.training.soft.base import NetworkTraining, Stages
from hf_disentangle.training.soft.content import NounDistance, NounLanguageModel, noun_table
from hf_disentangle.training.soft.convolutional import CrossAlignment, StyleClassifier
from hf_disentangle.training.soft.latent import LatentCosine, LatentDiscriminator
from hf_disentangle.training.terms import Step

CONFIG = SoftAutoencoderConfig(vocab_size=12, embedding_size=6, latent_size=5, style_size=3)
TRAINING = NetworkTraining(torch.device("cpu"), 0.01)
NOUNS = torch.cat([torch.zeros(8, 4), torch.eye(4)])
ROWS = [{"input_ids": ids, "style_ids": n % 2} for n, ids in enumerate([[3, 8, 2], [4, 5, 9, 2], [10, 2], [6, 7, 2]])]
TERMS = {
    "classifier": lambda stages: StyleClassifier(1.0, stages, CONFIG, TRAINING, filters=8),
    "discriminator": lambda stages: LatentDiscriminator(1.0, stages, CONFIG, TRAINING, confuse=False),
    "cosine": lambda stages: LatentCosine(1.0, stages),
    "alignment": lambda stages: CrossAlignment(1.0, stages, CONFIG, TRAINING, filters=8),
    "language_model": lambda stages: NounLanguageModel(1.0, stages, CONFIG, TRAINING, NOUNS),
    "noun": lambda stages: NounDistance(1.0, stages, NOUNS),
}


def one_step(name, reconstruction_share=0.0):
    torch.manual_seed(0)
    model, term = SoftAutoencoderModel(CONFIG).train(), TERMS[name](Stages(reconstruction_share, 1.0, 0))
    batch = term.prepare(AutoencoderCollator(0)(ROWS))
    outputs = model(**batch)
    return model, term, term.loss(Step(outputs.latent, outputs, batch, 0.0, None))[0]


def reached(module):
    return {name for name, weight in module.named_parameters() if weight.grad is not None and weight.grad.any()}


@pytest.mark.parametrize("name", TERMS)
def test_a_terms_gradient_reaches_just_its_parts(name, monkeypatch):
    monkeypatch.setattr("hf_disentangle.training.soft.convolutional.INFORMED_LOSS", 10)
    model, term, loss = one_step(name)
    network = getattr(term, "network", torch.nn.Identity())
    gradients = [weight.grad.clone() for weight in network.parameters()]
    assert not reached(model) and all(grad.any() for grad in gradients)
    loss.backward()
    parts = {part for part, _ in model.named_parameters() if name != "discriminator" or part.startswith("encoder.")}
    assert reached(model) == parts
    assert all(torch.equal(weight.grad, grad) for weight, grad in zip(network.parameters(), gradients, strict=True))


def test_cold_soft_words_are_samples_without_denormal_numbers():
    torch.manual_seed(0)
    shares = torch.tensor([0.6, 0.3, 0.1])
    words = gumbel_softmax(shares.log().repeat(20_000, 1), 0.02)
    assert torch.allclose(words.mean(0), shares, atol=0.01)
    assert words[words > 0].min() > 1e-10


def test_only_the_cosine_counts_during_reconstruction():
    assert [name for name in TERMS if one_step(name, reconstruction_share=0.5)[2] is not None] == ["cosine"]


def test_alignment_waits_for_informed_discriminators():
    assert one_step("alignment")[2] is None


def test_each_stage_halves_the_temperature():
    assert [Stages(0.5, 1.0, 2, progress).temperature for progress in (0.4, 0.5, 0.8)] == [1, 0.5, 0.25]


@pytest.mark.parametrize(("written", "distance"), [([8, 9], 0), ([8, 3], 2**0.5 / 2), ([3, 10], 2**0.5)])
def test_the_noun_distance_charges_for_each_lost_noun(written, distance):
    outputs = SimpleNamespace(flipped_words=torch.eye(12)[written][None], flipped_mask=torch.ones(1, 2))
    step = Step(None, outputs, {"input_ids": torch.tensor([[9, 4, 8, 2]])}, 0.0, None)
    assert float(TERMS["noun"](None).generator_loss(step)) == pytest.approx(distance, abs=1e-3)


def test_nouns_leave_out_other_words_and_those_of_one_style(tokenizer):
    texts, vectors = ["the soup was good"] * 20 + ["the soup was pizza"] * 20, np.ones(2, "float32")
    table = noun_table(tokenizer, texts, np.repeat([0, 1], 20), dict.fromkeys(["soup", "was", "pizza"], vectors))
    assert tokenizer.batch_decode(table.any(1).nonzero()) == [" soup"]
