"""Runs llama.cpp on lavapipe, a Vulkan device in software, records it, and imports what its loggers print."""

import collections
import json
import os
import platform
import random
import re
import struct
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

PACKAGES = ["llama.cpp=9222=cpu_mkl_h261e0c4_0", "mesa-lavapipe=26.2.3"]
LAYERS, WIDTH, FEED_FORWARD, VOCABULARY = 2, 64, 128, 256
# llama-bench runs the prompt twice, then one token to warm up and the tokens that it measures.
PROMPT, TOKENS = 2, 3
GRAPHS = 2 + 1 + TOKENS

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or platform.machine() != "x86_64", reason="the pinned llama.cpp is for Linux on x86-64"
)


def tiny_model():
    """A GGUF file of the llama architecture, with random weights and no tokenizer."""

    def text(value):
        return struct.pack("<Q", len(value)) + value.encode()

    def padded(data):
        return data + bytes(-len(data) % 32)

    sizes = {
        "context_length": 512,
        "embedding_length": WIDTH,
        "block_count": LAYERS,
        "feed_forward_length": FEED_FORWARD,
        "attention.head_count": 1,
        "attention.head_count_kv": 1,
        "vocab_size": VOCABULARY,
    }
    keys = [text(f"llama.{key}") + struct.pack("<II", 4, value) for key, value in sizes.items()]
    keys.append(text("llama.attention.layer_norm_rms_epsilon") + struct.pack("<If", 6, 1e-5))
    for key, value in {"general.architecture": "llama", "tokenizer.ggml.model": "no_vocab"}.items():
        keys.append(text(key) + struct.pack("<I", 8) + text(value))

    layer = {f"attn_{part}": [WIDTH, WIDTH] for part in ("q", "k", "v", "output")}
    layer |= {"attn_norm": [WIDTH], "ffn_norm": [WIDTH], "ffn_down": [FEED_FORWARD, WIDTH]}
    layer |= {"ffn_gate": [WIDTH, FEED_FORWARD], "ffn_up": [WIDTH, FEED_FORWARD]}
    shapes = {"token_embd": [WIDTH, VOCABULARY], "output_norm": [WIDTH], "output": [WIDTH, VOCABULARY]}
    shapes |= {f"blk.{index}.{name}": shape for index in range(LAYERS) for name, shape in layer.items()}

    rng = random.Random(1)
    head = b"GGUF" + struct.pack("<IQQ", 3, len(shapes), len(keys)) + b"".join(keys)
    data = b""
    for name, shape in shapes.items():
        is_half = len(shape) == 2
        head += text(f"{name}.weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, is_half, len(data))
        if is_half:
            data += padded(b"".join(struct.pack("<e", rng.uniform(-0.05, 0.05)) for _ in range(shape[0] * shape[1])))
        else:
            data += padded(struct.pack("<f", 1) * shape[0])
    return padded(head) + data


@pytest.fixture(scope="module")
def llama(conda_env, runtime_cache, tmp_path_factory):
    """The installation, the model, llama-bench's command line and the environment to run it in."""
    prefix = conda_env("llama-cpp", PACKAGES)
    model = tmp_path_factory.mktemp("model") / "tiny.gguf"
    model.write_bytes(tiny_model())
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GGML_")} | {
        "VK_DRIVER_FILES": str(prefix / "share/vulkan/icd.d/lvp_icd.x86_64.json"),
        "GGML_VK_VISIBLE_DEVICES": "0",
        # Compiling shaders is nearly all of the cost, so they are few, not optimised, and kept.
        "GGML_VK_DISABLE_COOPMAT": "1",
        "GGML_VK_DISABLE_COOPMAT2": "1",
        "GALLIVM_PERF": "nopt",
        "MESA_SHADER_CACHE_DIR": str(runtime_cache / "mesa-shaders"),
        "LP_NUM_THREADS": "1",
        "RECKON_RUNTIME_DIR": str(model.parent / "rendezvous"),
    }
    options = f"-p {PROMPT} -n {TOKENS} -r 1 -t 1 -ngl 99 -fa 1".split()
    command = [prefix / "bin/llama-bench", "-m", model, *options]
    return SimpleNamespace(prefix=prefix, model=model, command=command, environment=environment)


@pytest.fixture(scope="module")
def llama_bench(llama, tmp_path_factory):
    """llama_bench(SWITCH=value...) runs the benchmark with those GGML_VK_ switches and returns its log's path."""

    def run(**switches):
        log = tmp_path_factory.mktemp("llama") / "bench.log"
        with log.open("wb") as output:
            done = subprocess.run(
                llama.command,
                env=llama.environment | {f"GGML_VK_{key}": str(value) for key, value in switches.items()},
                stdout=output,
                stderr=subprocess.STDOUT,
                timeout=900,
                check=False,
            )
        assert done.returncode == 0, log.read_text()[-2000:]
        return log

    return run


def codes(result):
    return {warning["code"] for warning in result["warnings"]}


def graphs_by_scope(result):
    return {scope["name"]: scope["runs"] for scope in result["scopes"]}


def test_plain_mode_matches_the_printed_numbers(llama_bench, report):
    log = llama_bench(PERF_LOGGER=1)
    result = report(log)

    assert graphs_by_scope(result) == {"prompt": 2, "generation": 1 + TOKENS}
    assert [run["warmup"] for run in result["runs"][:3]] == [True, False, True]
    printed = [float(us) * 1000 for us in re.findall(r"^Total time: (\S+) us", log.read_text(), re.MULTILINE)]
    accounts = [run["accounts"][0] for run in result["runs"]]
    assert [account["baseline_ns"] for account in accounts] == pytest.approx(printed, abs=1)
    assert [account["measured_ns"] for account in accounts] == pytest.approx(printed, rel=1e-4)
    attention = [row for row in result["rows"] if row["name"].startswith("FLASH_ATTN_EXT")]
    assert sum(row["count"] for row in attention) == LAYERS * GRAPHS
    assert all(row["metrics"]["gflops"] > 0 for row in attention)
    assert not codes(result) & {"truncated", "unreadable-record", "untimed-last-group"}


def test_concurrent_mode_has_one_group_per_barrier(llama_bench, report):
    log = llama_bench(PERF_LOGGER=1, PERF_LOGGER_CONCURRENT=1, SYNC_LOGGER=1)
    result = report(log)

    assert len(result["runs"]) == GRAPHS
    assert sum(row["count"] for row in result["rows"]) == log.read_text().splitlines().count("sync")
    (warning,) = [warning for warning in result["warnings"] if warning["code"] == "untimed-last-group"]
    assert "result_output" in warning["message"]


def test_summed_graphs_are_counted(llama_bench, report):
    result = report(llama_bench(PERF_LOGGER=1, PERF_LOGGER_FREQUENCY=1000))

    assert len(result["runs"]) == 2
    assert graphs_by_scope(result) == {"prompt": 2, "generation": 1 + TOKENS}


@pytest.mark.parametrize("switches", [{}, {"SYNC_LOGGER": 1}], ids=["no logger", "sync logger alone"])
def test_a_log_without_times_names_the_switch(llama_bench, reckon, switches):
    done = subprocess.run([reckon, "report", llama_bench(**switches)], capture_output=True, text=True, check=False)

    assert done.returncode == 2
    assert "GGML_VK_PERF_LOGGER=1" in done.stderr


MODES = ["concurrent", "isolated"]


def output_of(*command, env=None):
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@pytest.fixture(scope="module")
def device_work(reckon, report):
    """device_work(capture) is the number of device spans, and how often each command ran in them."""

    def read(capture):
        result = report(capture)
        assert not codes(result) & {"untimed-commands", "coarse-submissions", "lost-records", "unreadable-record"}
        assert graphs_by_scope(result)["graph"] == GRAPHS
        rows = [row for row in result["rows"] if row["domain"] == "device"]
        assert all(row["scope"] == "graph" for row in rows if "mul_mat" in row["name"])
        events = json.loads(output_of(reckon, "report", capture, "--format", "chrome"))["traceEvents"]
        devices = {e["pid"] for e in events if e["name"] == "process_name" and "llvmpipe" in e["args"]["name"]}
        names = [event["name"] for event in events if event["ph"] == "X" and event["pid"] in devices]
        assert sum(event["ph"] == "s" for event in events) == len(names)
        commands = collections.Counter()
        for member in (member for name in names for member in name.split(" + ")):
            name, _, times = member.partition(" x")
            commands[name] += int(times or 1)
        return len(names), commands

    return read


@pytest.fixture(scope="module")
def recorded(llama, reckon, device_work, tmp_path_factory):
    """The device work of llama-bench in each mode."""
    work = {}
    for mode in MODES:
        capture = tmp_path_factory.mktemp(mode) / "llama.rkn"
        output_of(reckon, "record", "--mode", mode, "-o", capture, "--", *llama.command, env=llama.environment)
        work[mode] = device_work(capture)
    return work


def test_the_layer_sees_each_command_once_in_both_modes(recorded):
    (groups, grouped), (spans, commands) = recorded["concurrent"], recorded["isolated"]

    assert grouped == commands
    assert groups < spans == commands.total()
    assert sum(count for name, count in commands.items() if name.startswith("flash_attn")) == LAYERS * GRAPHS
    assert not [name for name in commands if "shader" in name]


@pytest.mark.parametrize("mode", MODES)
def test_attaching_sees_the_same_commands(llama, reckon, recorded, device_work, tmp_path, mode):
    capture = tmp_path / "attached.rkn"
    start = [reckon, "run", "--mode", mode, "--", "sh", "-c", 'echo ready; read line; exec "$@"', "sh", *llama.command]
    with subprocess.Popen(start, env=llama.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        with subprocess.Popen([reckon, "attach", str(program.pid), "-o", capture], env=llama.environment) as recorder:
            while not capture.exists() and recorder.poll() is None:
                time.sleep(0.02)
            program.communicate(timeout=900)

    assert (program.returncode, recorder.returncode) == (0, 0)
    assert device_work(capture) == recorded[mode]


@pytest.mark.parametrize("mode", MODES)
def test_the_layer_changes_no_logit(llama, reckon, report, tmp_path, mode):
    script = Path(__file__).resolve().parents[1] / "workloads/llama_logits.py"
    command = [sys.executable, script, llama.prefix / "lib", llama.model, str(VOCABULARY)]
    capture = tmp_path / "logits.rkn"
    logits = output_of(reckon, "record", "--mode", mode, "-o", capture, "--", *command, env=llama.environment)

    assert logits == output_of(*command, env=llama.environment)
    assert len(set(logits.split())) == 3
    assert graphs_by_scope(report(capture))["graph"] == 3
