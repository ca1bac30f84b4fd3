import pytest
import torch

from .test_names import moved_by_names, outputs

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.usefixtures("names_are_always_people")
@pytest.mark.parametrize("precision", [["--bf16", "false"], ["--bf16"]])
def test_tuning_on_a_gpu_lessens_what_unseen_names_do(tiny, cli, precision, tmp_path):
    flags = ["--dataset", "biographies", "--learning_rate", 0.01, "--max_steps", 250, "--tagger", "none", *precision]
    assert cli("blind", tiny("bert"), *flags, "--output_dir", tmp_path).status == 0
    assert moved_by_names(outputs("bert", tmp_path)) < moved_by_names(outputs("bert", tiny("bert"))) * 0.7
