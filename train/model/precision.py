"""Where the transformers run, and in how many bits."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def fastest_type() -> torch.dtype:
    """bfloat16 where the hardware has it, which is over twice as fast; elsewhere it is slower."""
    if DEVICE == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if is_native else torch.float32


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=fastest_type() == torch.bfloat16)
