"""What test_torch.py runs in the system's Python, which has PyTorch."""

import sys

import numpy as np
import torch

import lumat

torch.manual_seed(0)
T = lumat.open(sys.argv[1])
columns = T.projector[::-1] if T.projector else (T.lights,)
for matrix, shape in (T, columns), (T.T, T.camera[::-1]):
    count = matrix.shape[1]
    for own in shape, (*shape, 3), (count, 3), (5, *shape), (5, *shape, 3):
        x = torch.rand(own, dtype=torch.float64, requires_grad=True)
        y = matrix @ x
        assert y.dtype == x.dtype
        assert np.allclose(y.detach(), matrix @ x.detach().numpy(), rtol=1e-5)

        # The loss is linear, so a step of any size changes it as its gradient says.
        weights, step = torch.rand_like(y), torch.rand_like(x)
        (y * weights).sum().backward()
        change = (weights.numpy() * (matrix @ step.numpy())).sum()
        assert np.isclose(float((x.grad * step).sum()), change, rtol=1e-4)

x, v = torch.rand(*columns, 3, requires_grad=True), torch.rand(*columns, 3)
(gradient,) = torch.autograd.grad(((T @ x) ** 2).sum() / 2, x, create_graph=True)
(curvature,) = torch.autograd.grad((gradient * v).sum(), x)
assert np.allclose(curvature, T.T @ (T @ v.numpy()), rtol=1e-4)

target = T @ torch.rand(*columns, 3)
light = torch.zeros(*columns, 3, requires_grad=True)
optimiser = torch.optim.Adam([light], 0.05)
for _ in range(200):
    optimiser.zero_grad()
    loss = ((T @ light - target) ** 2).sum() / (target**2).sum()
    loss.backward()
    optimiser.step()
print(float(loss))
