import pytest
import torch

from hf_disentangle.models.products import faster_linear


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
def test_the_faster_product_equals_the_stock_one_and_leaves_gradients_to_it():
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(384, 384), torch.randn(7, 13, 384)
    with torch.no_grad():
        torch.testing.assert_close(faster_linear(inputs, layer.weight, layer.bias), layer(inputs))
    faster_linear(inputs, layer.weight, layer.bias).sum().backward()
    torch.testing.assert_close(layer.bias.grad, torch.full((384,), 7.0 * 13))
