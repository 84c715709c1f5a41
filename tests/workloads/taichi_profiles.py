"""Runs a few Taichi kernels on the CPU and prints every profile that Taichi has, before and after a clear.

usage: taichi_profiles.py FOLDER

Beside the printed text, FOLDER gets records.json, with Taichi's own records of each stretch, and timeline.json.
"""

import json
import sys
from pathlib import Path

import taichi as ti

ti.init(arch=ti.cpu, kernel_profiler=True, timeline=True, offline_cache=False, num_compile_threads=1)

heat = ti.field(ti.f32, shape=(256, 256), needs_grad=True)
total = ti.field(ti.f32, shape=(), needs_grad=True)
marks = ti.field(ti.i32)
ti.root.pointer(ti.i, 16).dense(ti.i, 8).place(marks)


@ti.kernel
def fill(value: ti.template()):
    for i, j in heat:
        heat[i, j] = value


@ti.kernel
def energy():
    for i, j in heat:
        total[None] += heat[i, j] ** 2


@ti.kernel
def mark():
    for i in range(64):
        marks[i] = i
    for i in marks:
        marks[i] += 1


def records():
    """The name and the milliseconds of every launch since the last clear."""
    program = ti.lang.impl.get_runtime().prog
    ti.sync()
    program.sync_kernel_profiler()
    program.update_kernel_profiler()
    return [[record.name, record.kernel_time] for record in program.get_kernel_profiler_records()]


fill(1)
fill(2)
energy()
ti.profiler.print_kernel_profiler_info("count")
for _ in range(2):
    energy()
    mark()
energy.grad()
print("energy:", total[None])
ti.profiler.print_kernel_profiler_info("trace")
ti.profiler.print_kernel_profiler_info("count")
stretches = [records()]

ti.profiler.clear_kernel_profiler_info()
for _ in range(20):
    fill(1)
    energy()
ti.profiler.print_kernel_profiler_info("count")
stretches.append(records())

sys.stdout.flush()
ti.profiler.print_scoped_profiler_info()
fill(3)
ti.profiler.print_scoped_profiler_info()

folder = Path(sys.argv[1])
(folder / "records.json").write_text(json.dumps(stretches))
ti.lang.misc.timeline_save(str(folder / "timeline.json"))
