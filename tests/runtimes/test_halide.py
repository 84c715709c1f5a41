"""Runs real Halide pipelines under its profiler and checks the import against the text that Halide printed."""

import json
import os
import re
import subprocess

import pytest

PROGRAM = """
import sys
import halide as hl

x, y, yi = hl.Var("x"), hl.Var("y"), hl.Var("yi")
waves, blur_x, blur_y = hl.Func("waves"), hl.Func("blur_x"), hl.Func("blur_y")
waves[x, y] = hl.sin(hl.f32(x) * 0.375 + hl.f32(y))
blur_x[x, y] = waves[x - 1, y] + waves[x, y] + waves[x + 1, y]
blur_y[x, y] = blur_x[x, y - 1] + blur_x[x, y] + blur_x[x, y + 1]
waves.compute_root()
waves.in_(blur_x).compute_root()
if sys.argv[1] == "tiled":
    blur_y.split(y, y, yi, 32).parallel(y)
    blur_x.compute_at(blur_y, y)
elif sys.argv[1] == "root":
    blur_x.compute_root()

if len(sys.argv) > 2:
    blur_y.compile_to_static_library(sys.argv[2], [], "blur", hl.Target("host-profile"))
else:
    for frame in range(4):
        print("frame", frame, flush=True)
        blur_y.realize([1024, 1024])
"""

DRIVER = """
#include "blur.h"
#include <vector>

int main() {
    std::vector<float> pixels(512 * 512);
    halide_dimension_t shape[] = {{0, 512, 1}, {0, 512, 512}};
    halide_buffer_t buffer{};
    buffer.host = reinterpret_cast<uint8_t*>(pixels.data());
    buffer.type = halide_type_t(halide_type_float, 32);
    buffer.dimensions = 2;
    buffer.dim = shape;
    for (int run = 1; run <= 30; ++run) {
        if (blur(&buffer) != 0)
            return 1;
        if (run == 10 || run == 30)
            halide_profiler_report(nullptr);
    }
}
"""

HEADER = re.compile(r"total time: ([\d.]+) ms +samples: (\d+) +runs: (\d+)")
ROW = re.compile(r"^ +(\S.*?): +([\d.]+)ms \( ?[\d.]+%\)(.*)$", re.MULTILINE)


def run(command, log, **variables):
    environment = {**os.environ, "HL_JIT_TARGET": "host-profile", "HL_NUM_THREADS": "2", **variables}
    with log.open("w") as output:
        subprocess.run(command, stdout=output, env=environment, cwd=log.parent, timeout=300, check=True)
    return log


def printed_reports(log):
    """Each report as (total in ns, runs, {name: (ns per run, the rest of its row)})."""
    _, *parts = HEADER.split(log.read_text())
    return [
        (float(total) * 1e6, int(runs), {name: (float(ms) * 1e6, rest) for name, ms, rest in ROW.findall(body)})
        for total, _, runs, body in zip(*[iter(parts)] * 4, strict=True)
    ]


def check_against_text(result, reports):
    runs = sum(count for _, count, _ in reports)
    assert [scope["runs"] for scope in result["scopes"]] == [runs]
    baselines = [entry["accounts"][0]["baseline_ns"] for entry in result["runs"]]
    assert baselines == [round(total) for total, _, _ in reports]
    assert {row["name"] for row in result["rows"]} == {name for _, _, rows in reports for name in rows}
    for row in result["rows"]:
        printed = [(count, *rows[row["name"]]) for _, count, rows in reports if row["name"] in rows]
        # Halide cuts each time to whole microseconds.
        assert -runs <= row["self_ns"] - sum(count * ns for count, ns, _ in printed) <= 1000 * runs
        if allocations := sum(int(n) for _, _, rest in printed for n in re.findall(r"num: (\d+)", rest)):
            assert row["metrics"]["num_allocs"] == pytest.approx(allocations / runs)
            assert row["metrics"]["memory_peak"] == max(int(re.search(r"peak: (\d+)", p[2])[1]) for p in printed)
    assert not {"truncated", "unreadable-record"} & {warning["code"] for warning in result["warnings"]}


@pytest.mark.parametrize("variables", [{}, {"HL_PROFILER_SORT": "time", "TERM": "xterm-256color"}])
def test_jit_reports_add_up(halide, report, tmp_path, variables):
    log = run([halide, "-c", PROGRAM, "tiled"], tmp_path / "jit.log", **variables)
    reports = printed_reports(log)
    assert len(reports) == 4
    result = report(log)
    check_against_text(result, reports)
    assert result["scopes"][0]["name"] == "blur_y"
    assert next(row for row in result["rows"] if row["name"] == "blur_x")["metrics"]["num_allocs"] == 32


def test_reports_of_a_compiled_pipeline_include_earlier_ones(halide, report, tmp_path):
    run([halide, "-c", PROGRAM, "tiled", "blur"], tmp_path / "generate.log")
    (tmp_path / "driver.cpp").write_text(DRIVER)
    headers = next(halide.parents[1].glob("lib/python*/site-packages/halide/include"))
    compiler = ["c++", "-std=c++17", "-include", headers / "HalideRuntime.h"]
    run([*compiler, "driver.cpp", "blur.a", "-pthread", "-ldl", "-o", "driver"], tmp_path / "compile.log")
    log = run([tmp_path / "driver"], tmp_path / "aot.log")
    reports = printed_reports(log)
    # The last is the report at exit.
    assert [runs for _, runs, _ in reports] == [10, 30, 30]
    check_against_text(report(log), reports[-1:])


def test_funcs_match_across_schedules(halide, reckon, tmp_path):
    logs = [run([halide, "-c", PROGRAM, name], tmp_path / f"{name}.log") for name in ("root", "inline")]
    done = subprocess.run([reckon, "compare", *logs, "--format", "json"], capture_output=True, text=True, check=True)
    verdicts = {row["name"]: row["verdict"] for row in json.loads(done.stdout)["rows"]}
    assert verdicts["blur_x"] == "removed"
    assert not {verdicts["waves"], verdicts["blur_y"]} & {"added", "removed"}
