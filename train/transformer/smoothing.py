"""Even out the channels that feed each matrix, so that 8 bits can hold them.

A few of RoBERTa's channels are tens of times larger than the rest, and one scale for all would
leave the rest a few steps each. The method is SmoothQuant (Xiao et al., ICML 2023).
"""

from collections.abc import Callable

import torch

LEAST_PEAK = 1e-3


class _Smoothed(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, linear: torch.nn.Linear, input_peaks: torch.Tensor) -> None:
        super().__init__()
        # The weights play no part in the scales, so that layers with one input share its copy.
        scales = input_peaks.clamp(min=LEAST_PEAK).sqrt()
        linear.weight.data *= scales
        self.register_buffer("shrink", 1 / scales)
        self.linear = linear

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.linear(states * self.shrink)


def smooth(layers: torch.nn.Module, run_samples: Callable[[], object]) -> None:
    """Change the linear layers in place, but not what they compute."""
    linears = {
        module: name for name, module in layers.named_modules() if type(module) is torch.nn.Linear
    }
    peaks = {linear: torch.zeros(linear.in_features) for linear in linears}

    def note_peaks(linear: torch.nn.Linear, inputs: tuple[torch.Tensor]) -> None:
        peaks[linear] = peaks[linear].maximum(inputs[0].abs().amax((0, 1)))

    hooks = [linear.register_forward_pre_hook(note_peaks) for linear in linears]
    with torch.no_grad():
        run_samples()
    for hook in hooks:
        hook.remove()
    for linear, name in linears.items():
        layers.set_submodule(name, _Smoothed(linear, peaks[linear]))
