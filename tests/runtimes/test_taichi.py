"""Real Taichi on the CPU: what it prints is imported and set against its own records."""

import collections
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

WORKLOAD = Path(__file__).resolve().parents[1] / "workloads/taichi_profiles.py"
# Taichi prints three decimals of a millisecond.
ROUNDING_NS = 501


@pytest.fixture(scope="module")
def run_taichi(taichi, tmp_path_factory):
    def run(script):
        folder = tmp_path_factory.mktemp("taichi")
        environment = {**os.environ, "TI_SKIP_VERSION_CHECK": "ON", "HOME": str(folder), "XDG_CACHE_HOME": str(folder)}
        with (folder / "output.log").open("w") as log:
            subprocess.run([taichi, script, folder], stdout=log, env=environment, timeout=300, check=True)
        return folder

    return run


@pytest.fixture(scope="module")
def output(run_taichi):
    return run_taichi(WORKLOAD)


def launches(stretch):
    times = collections.defaultdict(list)
    for name, milliseconds in stretch:
        times[name].append(milliseconds * 1e6)
    return times


@pytest.mark.parametrize("index", [0, 1])
def test_each_stretch_between_clears_is_one_run_with_taichis_own_times(report, output, index):
    expected = launches(json.loads((output / "records.json").read_text())[index])
    result = report(output / "output.log", "--scope", "Taichi kernels", "--runs", f"{index + 1}..{index + 1}")
    rows = {row["name"]: row for row in result["rows"]}
    assert rows.keys() == expected.keys()
    for name, times in expected.items():
        assert (rows[name]["domain"], rows[name]["count"]) == ("device", len(times))
        assert rows[name]["sum_ns"] == pytest.approx(sum(times), abs=len(times) * ROUNDING_NS)
        assert rows[name]["min_ns"] == pytest.approx(min(times), abs=ROUNDING_NS)
        assert rows[name]["max_ns"] == pytest.approx(max(times), abs=ROUNDING_NS)


def test_prints_of_the_same_launches_are_not_added(report, output):
    result = report(output / "output.log")
    assert {scope["name"]: scope["runs"] for scope in result["scopes"]} == {"Taichi kernels": 2, "Taichi host": 1}
    assert result["span_count"] == len(json.loads((output / "records.json").read_text())[0])
    assert [warning for warning in result["warnings"] if warning["origin"] == "import"] == []


def test_labels_drop_the_counters(report, output):
    labels = {row["label"] for row in report(output / "output.log")["rows"]}
    assert {"fill #0 range_for", "fill<1> #0 range_for", "energy (reverse_grad) #0 range_for"} <= labels


def test_the_scoped_tree_is_the_last_print(report, output):
    text = re.sub(r"\x1b\[[0-9;]*m", "", (output / "output.log").read_text())
    threads = dict(re.findall(r"\[Profiler thread (\d+)\]\n([^>]*)", text))
    calls = collections.Counter()
    for name, count in re.findall(r"^ *[\d.]+ +\w+ +(?:[\d.]+% +)?(.+?) +\[(\d+) x", "".join(threads.values()), re.M):
        calls[name] += int(count)
    result = report(output / "output.log", "--scope", "Taichi host")
    assert calls["compile_kernel"] > 0
    assert {row["name"]: row["count"] for row in result["rows"]} == calls
    tree = result["tree"]
    assert {tree[node["parent"]]["name"] for node in tree if node["name"] == "llvm_module_pass"} == {"optimize_module"}


def test_the_timeline_of_a_cpu_program_is_explained(reckon, output):
    done = subprocess.run([reckon, "report", output / "timeline.json"], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "only GPU tasks" in done.stderr


def test_a_program_without_the_profiler_is_told_the_switch(reckon, run_taichi, tmp_path):
    script = tmp_path / "plain.py"
    script.write_text("import taichi as ti\nti.init(arch=ti.cpu)\nti.profiler.print_kernel_profiler_info()\n")
    command = [reckon, "report", run_taichi(script) / "output.log"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "kernel_profiler=True" in done.stderr
