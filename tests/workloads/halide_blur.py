"""A Halide pipeline to record: python halide_blur.py SCHEDULE [CALLS], or SCHEDULE --compile TARGET for blur.a."""

import itertools
import sys

import halide as hl

x, y = hl.Var("x"), hl.Var("y")
waves, blur_x, blur = hl.Func("waves"), hl.Func("blur_x"), hl.Func("blur")
waves[x, y] = hl.sin(hl.cast(hl.Float(32), x) * 0.375 + hl.cast(hl.Float(32), y))
blur_x[x, y] = waves[x - 1, y] + waves[x, y] + waves[x + 1, y]
blur[x, y] = blur_x[x, y - 1] + blur_x[x, y] + blur_x[x, y + 1]

schedule, *rest = sys.argv[1:]
if schedule == "slow":
    # Every wave is computed again for each of the three rows that need it.
    waves.compute_at(blur, y)
else:
    waves.compute_root()
if schedule == "parallel":
    blur_x.compute_at(blur, y)
    blur.parallel(y)

if rest[:1] == ["--compile"]:
    blur.compile_to_static_library("blur", [], "blur", hl.Target(rest[1]))
else:
    image = hl.Buffer(hl.Float(32), [1024, 512])
    for _ in itertools.count() if rest == ["forever"] else range(int(rest[0]) if rest else 20):
        blur.realize(image)
    print("corner", image[1023, 511])
