"""For the benchmarks: python timed_calls.py halide|taichi answers each line with the nanoseconds of one call.

A call takes a millisecond or a little more. What the runtime prints is discarded.
"""

import os
import sys
import time


def halide_call():
    import halide as hl

    x, y = hl.Var("x"), hl.Var("y")
    waves, blur = hl.Func("waves"), hl.Func("blur")
    waves[x, y] = hl.sin(hl.cast(hl.Float(32), x) * 0.375 + hl.cast(hl.Float(32), y))
    blur[x, y] = waves[x, y] + waves[x + 1, y]
    waves.compute_root()
    image = hl.Buffer(hl.Float(32), [1024, 160])
    return lambda: blur.realize(image)


def taichi_call():
    import taichi as ti

    ti.init(arch=ti.cpu, cpu_max_num_threads=1)
    values = ti.field(ti.f32, 70_000)

    @ti.kernel
    def step():
        for i in values:
            values[i] = ti.sin(i * 0.375)

    return step


os.environ["TI_SKIP_VERSION_CHECK"] = "ON"
answers = os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
call = {"halide": halide_call, "taichi": taichi_call}[sys.argv[1]]()
for line in sys.stdin:
    calls = 100 if line.strip() == "time-busy" else 5
    start = time.monotonic_ns()
    for _ in range(calls):
        call()
    print((time.monotonic_ns() - start) // calls, file=answers, flush=True)
