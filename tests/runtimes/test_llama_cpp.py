"""Runs llama.cpp on lavapipe, a Vulkan device in software, and imports what its loggers print."""

import os
import platform
import random
import re
import struct
import subprocess
import sys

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
def llama_bench(conda_env, runtime_cache, tmp_path_factory):
    """llama_bench(SWITCH=value...) runs the benchmark with those GGML_VK_ switches and returns its log's path."""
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
    }

    def run(**switches):
        log = tmp_path_factory.mktemp("llama") / "bench.log"
        options = f"-p {PROMPT} -n {TOKENS} -r 1 -t 1 -ngl 99 -fa 1".split()
        with log.open("wb") as output:
            done = subprocess.run(
                [prefix / "bin/llama-bench", "-m", model, *options],
                env=environment | {f"GGML_VK_{key}": str(value) for key, value in switches.items()},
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
