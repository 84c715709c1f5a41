"""Exports Taichi kernels into the folder "module": one that has been launched, one that has not, and a graph's."""

from pathlib import Path

import taichi as ti

ti.init(arch=ti.cpu, offline_cache=False)
Values = ti.types.ndarray(ti.f32, ndim=1)


@ti.kernel
def launched(values: Values):
    for i in values:
        values[i] += 1


@ti.kernel
def fresh(values: Values):
    for i in values:
        values[i] *= 3


@ti.kernel
def in_graph(values: Values):
    for i in values:
        values[i] -= 5


values = ti.ndarray(ti.f32, 64)
launched(values)
builder = ti.graph.GraphBuilder()
builder.dispatch(in_graph, ti.graph.Arg(ti.graph.ArgKind.NDARRAY, "values", ti.f32, ndim=1))
graph = builder.compile()
graph.run({"values": values})

module = ti.aot.Module()
module.add_kernel(launched)
module.add_kernel(fresh)
module.add_graph("graph", graph)
Path("module").mkdir()
module.save("module")
launched(values)
fresh(values)
print(values[7])
