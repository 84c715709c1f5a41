"""Imports fresh Chrome traces from CMake, viztracer and ONNX Runtime."""

import collections
import json
import subprocess
from decimal import Decimal

WORKLOAD = """
def leaf(n):
    return sum(range(n))

def branch():
    for n in range(200):
        leaf(n)

for _ in range(5):
    branch()
"""

MODEL = """
import sys
import numpy as np
import onnxruntime as ort
from onnxruntime.datasets import get_example

options = ort.SessionOptions()
options.enable_profiling = True
options.profile_file_prefix = sys.argv[1]
session = ort.InferenceSession(get_example("sigmoid.onnx"), options, providers=["CPUExecutionProvider"])
for _ in range(7):
    session.run(None, {"x": np.ones((3, 4, 5), np.float32)})
print(session.end_profiling())
"""


def events_of(path):
    trace = json.loads(path.read_text(), parse_float=Decimal)
    return trace["traceEvents"] if isinstance(trace, dict) else trace


def assert_sums_agree(result, path):
    expected = collections.Counter()
    for event in events_of(path):
        if event["ph"] == "X":
            expected[event["name"]] += round(event["dur"] * 1000)
    assert expected
    assert {row["name"]: row["sum_ns"] for row in result["rows"]} == expected


def codes(result):
    return {warning["code"] for warning in result["warnings"]}


def test_cmake(report, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.18)\nproject(empty NONE)\n")
    trace = tmp_path / "cmake.json"
    profiling = ["--profiling-format=google-trace", f"--profiling-output={trace}"]
    subprocess.run(["cmake", "-G", "Ninja", "-S", tmp_path, "-B", tmp_path / "build", *profiling], check=True)
    result = report(trace)
    assert result["span_count"] == sum(event["ph"] == "B" for event in events_of(trace))
    assert "missing-end" not in codes(result)


def test_viztracer(report, python_env, tmp_path):
    python = python_env("viztracer", ["viztracer==1.0.4"])
    script = tmp_path / "workload.py"
    script.write_text(WORKLOAD)
    for entries, overflows in ((100_000, False), (100, True)):
        trace = tmp_path / f"{entries}.json"
        subprocess.run([python, "-m", "viztracer", f"--tracer_entries={entries}", "-o", trace, script], check=True)
        result = report(trace)
        assert_sums_agree(result, trace)
        assert ("lost-records" in codes(result)) == overflows


def test_onnx_runtime(report, python_env, tmp_path):
    python = python_env("onnxruntime", ["onnxruntime==1.20.1"])
    done = subprocess.run([python, "-c", MODEL, tmp_path / "ort"], capture_output=True, text=True, check=True)
    trace = tmp_path / done.stdout.strip()
    result = report(trace)
    assert_sums_agree(result, trace)
    assert len(result["runs"]) == 7
    assert "Sigmoid" in {row["name"] for row in report(trace, "--group-by", "op")["rows"]}
