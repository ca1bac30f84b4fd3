import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from hf_disentangle.models.packed_gru import Packing, run_gru, run_torch_gru
from hf_disentangle.models.tiered_softmax import TieredSoftmax


@pytest.mark.parametrize("run", [run_gru, run_torch_gru])
@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("lengths", [[3, 1, 7, 7, 2], [4], [1, 1]])
def test_states_and_gradients_match_torch(run, bidirectional, lengths):
    torch.manual_seed(0)
    lengths, gru = torch.tensor(lengths), nn.GRU(6, 5, 2, bidirectional=bidirectional, batch_first=True).double()
    table, context, first = (
        torch.randn(shape, dtype=torch.float64, requires_grad=True)
        for shape in [(9, 4), (len(lengths), 2), (4 if bidirectional else 2, len(lengths), 5)]
    )
    ids, packing = torch.randint(9, (len(lengths), int(lengths.max()))), Packing.of(lengths)
    inputs = torch.cat([table[ids], context[:, None].expand(-1, ids.shape[1], -1)], 2)
    states, finals = gru(pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False), first)
    expected = pad_packed_sequence(states, batch_first=True)[0][packing.rows, packing.steps], finals
    actual = run(gru, table, ids[packing.rows, packing.steps], packing, first, context)

    torch.testing.assert_close(actual, expected)
    sources, pulls = [table, context, first, *gru.parameters()], [torch.randn_like(part) for part in expected]
    torch.testing.assert_close(*(torch.autograd.grad(outputs, sources, pulls) for outputs in (actual, expected)))


@pytest.mark.parametrize("cutoffs", [[], [4], [3, 8, 15]])
def test_tiered_softmax_is_a_distribution_and_its_loss_is_the_likelihood(cutoffs):
    softmax = TieredSoftmax(6, 20, cutoffs)
    for parameter in softmax.parameters():
        nn.init.normal_(parameter)
    states, targets = torch.randn(21, 6), torch.tensor([*range(20), -100])
    log_p = softmax(states)
    torch.testing.assert_close(log_p.exp().sum(1), torch.ones(21))
    torch.testing.assert_close(softmax.total_loss(states, targets), -log_p.diagonal().sum())
