"""Products with T that carry PyTorch's gradients. PyTorch is needed only here."""

from typing import Any

import torch

from lumat.transport import Transport, Transposed


class Product(torch.autograd.Function):  # type: ignore[misc]
    """y = M x, where x has RGB in its last axis. Its gradient is a product with M's transpose."""

    @staticmethod
    def forward(context: Any, matrix: Transport | Transposed, x: torch.Tensor) -> torch.Tensor:
        context.matrix, context.shape = matrix, x.shape
        values = x.detach().to("cpu", torch.float32).numpy()
        return torch.from_numpy(matrix @ values).to(x.device, x.dtype)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, Product.apply(context.matrix.T, gradient).reshape(context.shape)


def product(matrix: Transport | Transposed, x: torch.Tensor, shape: tuple[int, ...]) -> Any:
    """`shape` is that of one grey vector."""
    if x.is_complex():
        return torch.complex(product(matrix, x.real, shape), product(matrix, x.imag, shape))
    x = x if x.is_floating_point() else x.float()
    is_rgb = x.shape in ((*shape, 3), (matrix.shape[1], 3)) or x.shape[1:] == (*shape, 3)
    is_grey = x.shape == shape or not is_rgb
    return Product.apply(matrix, x[..., None].expand(*x.shape, 3) if is_grey else x)
