"""What the processor that kernels are compiled for can do. NUMBA_CPU_FEATURES makes it pass for a lesser one."""

import platform
import sys

import numba
from numba.core.codegen import get_host_cpu_features


def _features() -> frozenset[str]:
    listed = numba.config.CPU_FEATURES
    if listed is None:
        listed = get_host_cpu_features()
        if sys.platform == "darwin" and platform.machine() == "arm64":
            listed += ",+neon,+dotprod"  # Every Apple processor has them, but LLVM may list nothing there.
    return frozenset(word[1:] for word in listed.split(",") if word.startswith("+"))


FEATURES = _features()

# float32 values in a vector register
LANES = 16 if {"avx512bw", "avx512dq"} <= FEATURES else 8 if "avx" in FEATURES else 4
REGISTERS = 32 if LANES == 16 or "neon" in FEATURES else 16

HAS_VNNI = {16: "avx512vnni", 8: "avxvnni"}.get(LANES) in FEATURES
HAS_INT8_DOT = HAS_VNNI or "dotprod" in FEATURES
HAS_INT16_DOT = {16: "avx512bw", 8: "avx2", 4: "sse2"}[LANES] in FEATURES
HAS_BFLOAT16_DOT = LANES == 16 and "avx512bf16" in FEATURES
