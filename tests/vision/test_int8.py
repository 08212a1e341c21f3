import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.vision import int8

pytestmark = pytest.mark.skipif(not int8.is_supported(), reason="needs an x86 processor with AVX2")


@given(seed=st.integers(0, 1_000), sizes=st.lists(st.sampled_from([0, 1e-3, 1, 1e4]), min_size=1, max_size=6))
@torch.inference_mode()
def test_each_row_is_accurate_whatever_the_size_of_the_others(seed, sizes):
    torch.manual_seed(seed)
    linear, rows = torch.nn.Linear(64, 48), torch.randn(len(sizes), 64) * torch.tensor(sizes)[:, None]
    errors = (int8.Int8Linear(linear)(rows) - linear(rows)).norm(dim=1)
    assert (errors <= 0.03 * (linear(rows) - linear.bias).norm(dim=1) + 1e-6).all()


@torch.inference_mode()
def test_the_largest_products_do_not_overflow():
    linear = torch.nn.Linear(64, 16)
    linear.weight.fill_(1), linear.bias.zero_()
    assert int8.Int8Linear(linear)(torch.ones(2, 64)).numpy() == pytest.approx(64, rel=1e-4)
