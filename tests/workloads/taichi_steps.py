"""A Taichi script to record, which knows nothing of profilers: python taichi_steps.py STEPS, or "forever"."""

import itertools
import sys
import time

import taichi as ti

ti.init(arch=ti.cpu, cpu_max_num_threads=1)
values = ti.field(ti.f32, 200_000)


@ti.kernel
def step(phase: ti.f32):
    for i in values:
        values[i] = ti.sin(values[i] + phase)


step(0)
print("running", flush=True)
start = time.perf_counter()
for index in itertools.count() if sys.argv[1] == "forever" else range(int(sys.argv[1])):
    step(index)
print("value", values[7])
print("seconds", time.perf_counter() - start, file=sys.stderr)
