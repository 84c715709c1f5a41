"""Keeps the kernel profiler out of the kernels that a script exports.

On the CPU the profiler is compiled into each kernel, and such a kernel crashes in a program that has no profiler. A
kernel keeps the code that it was first compiled to, so one that has been launched is translated again for the export.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import reckon_client as client


class Exports:
    """For one Taichi program, whose profiler only the collector has asked for."""

    def __init__(self, program: Any) -> None:
        self.program = program
        self.unprofiled: set[Any] = set()

    @contextlib.contextmanager
    def without_profiler(self, kernel: Any) -> Iterator[None]:
        config = self.program.config()
        known = kernel.compiled_kernels
        kernel.compiled_kernels = {key: code for key, code in known.items() if code in self.unprofiled}
        config.kernel_profiler = False
        try:
            yield
        finally:
            config.kernel_profiler = True
            exported, kernel.compiled_kernels = kernel.compiled_kernels, known
            self.unprofiled.update(exported.values())
            # Later launches use the same translation, as they would without the collector.
            for key in exported.keys() - known.keys():
                known[key] = exported[key]
                client.warn(
                    b"not-profiled",
                    b"Taichi kernels that are exported or put into a graph before their first launch are compiled "
                    b"without the profiler, so they have no tasks.",
                )

    def compile(self, code: Any) -> None:
        """A graph would compile its kernels at its first run, when the profiler is on again."""
        self.program.compile_kernel(self.program.config(), self.program.get_device_caps(), code)
