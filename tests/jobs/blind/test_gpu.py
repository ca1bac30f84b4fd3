import pytest
import torch

from ...helpers import python
from .test_names import moved_by_names, outputs

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("precision", [[], ["--bf16"]])
def test_tuning_on_a_gpu_lessens_what_unseen_names_do(tiny, precision, tmp_path):
    flags = ["--dataset", "biographies", "--learning_rate", 0.01, "--max_steps", 250, "--tagger", "none", *precision]
    python("-m", "hf_disentangle", "blind", tiny("bert"), *flags, "--output_dir", tmp_path)
    assert moved_by_names(outputs("bert", tmp_path)) < moved_by_names(outputs("bert", tiny("bert"))) * 0.7
