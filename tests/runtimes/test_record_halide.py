"""Records real Halide pipelines: Debian's Halide 14, and Halide 21 from PyPI."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
BLUR = CHECKOUT / "tests/workloads/halide_blur.py"
TRACED = "host-trace_pipeline-trace_realizations"


@pytest.fixture(scope="module", params=["debian", "pypi"])
def python(request):
    return "/usr/bin/python3" if request.param == "debian" else request.getfixturevalue("halide")


@pytest.fixture(scope="module")
def compiled(python, tmp_path_factory):
    programs = {}

    def make(target="host-profile"):
        if target not in programs:
            folder = tmp_path_factory.mktemp("blur")
            subprocess.run([python, BLUR, "parallel", "--compile", target], cwd=folder, check=True)
            driver = BLUR.with_name("halide_driver.c")
            subprocess.run(["cc", driver, "blur.a", "-pthread", "-ldl", "-lm", "-o", "blur"], cwd=folder, check=True)
            programs[target] = folder / "blur"
        return programs[target]

    return make


def funcs(result):
    return {row["name"]: (row["self_ns"], row["metrics"]) for row in result["rows"] if row["scope"] == "blur"}


def runs(result):
    return sum(scope["runs"] for scope in result["scopes"] if scope["name"] == "blur")


def codes(result):
    return {warning["code"] for warning in result["warnings"]}


def check_against_output(report, done, calls):
    Path("output.log").write_text(done.stdout)
    recorded = report("capture.rkn")
    assert runs(recorded) == calls
    assert funcs(recorded)["waves"][0] > 0
    assert funcs(recorded) == funcs(report("output.log"))
    assert not codes(recorded) & {"truncated", "lost-records", "duplicate-report", "unknown-layout"}


def test_jit_calls_are_runs_and_the_output_is_unchanged(python, record, report):
    plain = subprocess.run([python, BLUR, "fast", "1"], capture_output=True, text=True, check=True)
    assert record(python, BLUR, "fast", "5", HL_JIT_TARGET="host-no_asserts").stdout == plain.stdout
    result = report("capture.rkn")
    assert [run["label"] for run in result["runs"] if run["scope"] == "blur"] == [f"call {n}" for n in range(1, 6)]
    assert funcs(result)["waves"][0] > 0


@pytest.mark.parametrize("options", [[], ["--logs"]])
def test_jit_totals_equal_halides_report(python, record, report, options):
    check_against_output(report, record(python, BLUR, "fast", "5", options=options, HL_JIT_TARGET="host-profile"), 5)


def test_a_report_that_the_program_asked_for_is_printed(python, record):
    script = (
        "import halide as hl; f = hl.Func('f'); x = hl.Var(); f[x] = hl.sqrt(x)\n"
        "f.compile_jit(hl.get_jit_target_from_environment().with_feature(hl.TargetFeature.Profile)); f.realize([99])"
    )
    assert "total time:" in record(python, "-c", script).stdout


def test_a_target_of_the_programs_own_is_profiled(python, record, report):
    script = "import halide as hl; f = hl.Func('blur'); x = hl.Var(); f[x] = hl.sin(x)\n"
    script += "f.realize(hl.Buffer(hl.Float(32), [2000000]), hl.get_host_target())"
    assert record(python, "-c", script).stdout == ""
    assert runs(report("capture.rkn")) == 1


def test_a_callable_from_pypi_is_profiled(halide, record, report):
    script = "import halide as hl; f = hl.Func('blur'); x = hl.Var(); f[x] = hl.sin(x)\n"
    script += "call = f.compile_to_callable([]); out = hl.Buffer(hl.Float(32), [2000000]); call(out); call(out)"
    assert record(halide, "-c", script).stdout == ""
    assert runs(report("capture.rkn")) == 2


def test_a_wasm_target_from_pypi_runs_without_the_profiler(halide, record):
    script = "import halide as hl; f = hl.Func(); x = hl.Var(); f[x] = x; print(f.realize([9])[7])"
    done = record(halide, "-c", script, HL_JIT_TARGET="wasm-32-wasmrt")
    assert done.stdout == "7\n"
    assert "WebAssembly" in done.stderr


@pytest.mark.parametrize("arguments", [["60"], ["60", "20"]])
def test_compiled_totals_equal_halides_report(compiled, record, report, arguments):
    check_against_output(report, record(compiled(), *arguments), 60)


def test_a_stripped_program_is_read_from_its_output(compiled, record, report):
    subprocess.run(["strip", "-o", "stripped", compiled()], check=True)
    check_against_output(report, record("./stripped", "10", options=["--logs"]), 10)


def test_attach_reads_a_program_that_reckon_did_not_start(compiled, reckon, report, start, watch_growth):
    program = start(compiled(), "-1")
    assert program.stdout.readline() == "running\n"
    listing = subprocess.run([reckon, "ps"], capture_output=True, text=True, check=True).stdout
    assert re.search(rf"^ *{program.pid} .*ready", listing, re.M)
    watch_growth(program.pid, runs)
    result = report("capture.rkn")
    assert len([run for run in result["runs"] if run["scope"] == "blur"]) == 1
    assert funcs(result)["blur_x"][1]["num_allocs"] == pytest.approx(512, rel=0.5)
    trace = subprocess.run([reckon, "report", "capture.rkn", "--format", "chrome"], capture_output=True, text=True)
    assert "Halide (sampled)" in trace.stdout


def test_attach_wakes_a_jit_program(python, reckon, start, watch_growth):
    watch_growth(start_prepared(reckon, start, python, BLUR, "fast", "forever").pid, runs)


def start_prepared(reckon, start, *command):
    program = start(reckon, "run", "--", "sh", "-c", 'echo; exec "$@"', "sh", *command)
    program.stdout.readline()
    return program


def test_a_killed_program_leaves_its_numbers(compiled, reckon, record, report):
    kill_once_seen = (
        '"$0" -1 & until "$1" report capture.rkn 2>/dev/null | grep -q waves; do sleep 0.2; done; kill -9 $!; wait'
    )
    assert "total time" not in record("sh", "-c", kill_once_seen, compiled(), reckon).stdout
    result = report("capture.rkn")
    assert funcs(result)["waves"][0] > 0
    assert "polled-totals" in codes(result)


@pytest.mark.parametrize("jit", [True, False])
def test_trace_features_give_spans(python, compiled, record, report, jit):
    done = record(python, BLUR, "parallel", "2", HL_JIT_TARGET=TRACED) if jit else record(compiled(TRACED), "2")
    assert len(done.stdout.splitlines()) == 1
    result = report("capture.rkn", "--no-find-runs")
    counts = {row["name"]: row["count"] for row in result["rows"] if row["count"]}
    assert (counts["waves"], counts["blur_x"]) == (2, 2 * 512)
    assert "trace-overhead" in codes(result)


def test_a_pipeline_without_profile_is_told_how_to_rebuild(compiled, record):
    assert "target=host-profile" in record(compiled("host"), "1").stderr


def test_the_walk_through(python, reckon, record):
    manual = (CHECKOUT / "docs/recording.md").read_text()
    commands = re.search(r"## A faster Halide schedule.*?```sh\n(.*?)```", manual, re.S)[1]
    shutil.copy(BLUR, ".")
    environment = {**os.environ, "PATH": f"{reckon.parent}:{Path(python).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-ec", commands], env=environment, capture_output=True, text=True, check=True)
    print(done.stdout, file=sys.stderr)
    compared = subprocess.check_output([reckon, "compare", "slow.rkn", "fast.rkn", "--format", "json"])
    waves = next(row for row in json.loads(compared)["rows"] if row["name"] == "waves")
    assert waves["new_ns"] < waves["base_ns"]
