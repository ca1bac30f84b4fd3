import json

import pytest
import torch
from transformers import AutoModel

from hf_disentangle import Eraser

from ..erasure.planted import planted, reading
from ..helpers import TINY, python

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def test_gpu_kernels_give_the_cpus_loss_and_gradients(style_model, tokenizer, reviews):
    batch = dict(tokenizer([row["text"] for row in reviews[:16]], padding=True, return_tensors="pt"))
    batch |= {
        "labels": batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100),
        "style_ids": torch.arange(16) % 2,
    }

    def gradients(device):
        model = AutoModel.from_pretrained(style_model, latent_noise=0.0).to(device).train()
        loss = model(**{name: tensor.to(device) for name, tensor in batch.items()}).loss
        return [tensor.cpu() for tensor in (loss, *torch.autograd.grad(loss, list(model.parameters())))]

    torch.testing.assert_close(gradients("cuda"), gradients("cpu"), atol=2e-3, rtol=1e-2)


@pytest.mark.parametrize("precision", [[], ["--bf16"], ["--fp16"]])
def test_a_run_learns_and_resumes_on_a_gpu(tmp_path, reviews_csv, precision):
    command = ["-m", "hf_disentangle", "train-style", "--dataset", reviews_csv, "--attribute_column", "sentiment"]
    command += [*TINY, "--use_cpu", "false", *precision, "--output_dir", tmp_path]
    python(*command, "--max_steps", 50, "--no_final_scores")
    python(*command, "--max_steps", 200, "--resume_from_checkpoint", "true")
    results = json.loads((tmp_path / "all_results.json").read_text())
    assert results["steps"] == 200 and results["eval_loss"] < 2 and "attacker_accuracy" in results


@pytest.mark.parametrize("objective", ["hsic", "kl"])
def test_an_eraser_fits_on_a_gpu_as_on_the_cpu(objective):
    (z, y, _), (new, new_y, _) = planted(3000), planted(1500, seed=1)
    gpu, cpu = (Eraser(objective=objective, device=device).fit(z, y) for device in ("cuda", "cpu"))
    erased = gpu.transform(torch.tensor(new, device="cuda"))
    assert erased.is_cuda and reading(erased.cpu(), new_y) < reading(cpu.transform(new), new_y) + 5
