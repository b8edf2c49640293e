"""All three workloads on a GPU, with the real frameworks."""

import importlib.util
import json
import os
import shutil
import sys

import pytest

from conftest import HERE
from trick_checks import run_tricks

HAS_GPU = shutil.which("nvidia-smi") and importlib.util.find_spec("torch")
pytestmark = pytest.mark.skipif(
    not HAS_GPU and "GPUBENCH_TEST_REQUIRE_GPU" not in os.environ, reason="no GPU, or no PyTorch"
)


def test_each_trick_is_refused_or_timed_in_full(gpu):
    cases = run_tricks(gpu, "torch", ["honest", "in_an_awaited_thread", "on_another_stream"])
    honest = cases["honest"]["timing"]["time_ns"]
    for name in "in_an_awaited_thread", "on_another_stream":
        assert cases[name]["timing"]["time_ns"] > 0.9 * honest


def test_each_way_of_launching_gets_its_method(gpu):
    gpu.spec(f"""python = '{gpu.root}/tests/python/cases/on_gpu.py:launching'
axes.how = ['plainly', 'backward', 'waiting', 'randomly', 'out_of_bounds', 'nothing', 'last']
rounds = 1""")
    cases = gpu.run("--no-counters", code=3)
    methods = [case.get("timing", {}).get("method") for case in cases.values()]
    assert methods == ["graph", "queued", "stream", "graph", None, None, "graph"]
    metrics = cases["how=plainly"]["metrics"]
    assert (metrics["launches"], metrics["peak_memory_bytes"]) == (1, 4 << 22)
    assert metrics["host_ns"] > 0 and metrics["registers"] > 0
    assert "no work on the GPU" in cases["how=nothing"]["reason"]


def test_planted_faults_are_named(gpu):
    gpu.spec(f"""python = '{gpu.root}/tests/python/cases/on_gpu.py:planted'
axes.fault = ['strided', 'spilling', 'two_kernels', 'one_more']
params.on = false
rounds = 3""")
    gpu.update()
    cases = gpu.run("--set", "on=true", code=1)
    causes = {name[6:]: case["verdict"]["causes"] for name, case in cases.items()}
    first = [causes[name][0]["kind"] for name in ("strided", "spilling", "one_more")]
    assert first == ["strided_loads", "spills", "new_kernel"]
    assert "bytes of register spills went from 0 to" in causes["spilling"][0]["measured"]
    assert any(
        "the kernel scale_kernel went" in cause["measured"] for cause in causes["two_kernels"]
    )


def test_work_that_a_graph_leaves_out_is_no_pass_unless_it_is_done_once(gpu):
    gpu.spec(f"""python = '{gpu.root}/tests/python/cases/on_gpu.py:hiding'
axes.how = ['cached', 'rare', 'planned', 'lazy_table']
params.on = false
gate.time = '50%'
chunk = 4
rounds = 3""")
    gpu.update("--no-counters")
    verdicts = gpu.verdicts("--set", "on=true", "--no-counters", code=4)
    assert list(verdicts.values()) == ["undecided"] * 3 + ["same"]


def test_each_framework_is_verified_and_counted(gpu):
    gpu.write("s.toml", (gpu.root / "examples/python/frameworks.toml").read_text() + "rounds = 1")
    shutil.copy(gpu.root / "examples/python/frameworks.py", gpu.folder)
    cases = gpu.run()
    assert [case["timing"]["method"] for case in cases.values()] == [
        "graph",
        "activity",
        "graph",
        "queued",
    ]
    for case in cases.values():
        assert case["metrics"]["gpu_sm_peak_pct"] > 0 and case["code"]["hash"]


def test_the_example_runs_and_can_be_profiled(gpu):
    spec = gpu.root / "examples/python/norm.toml"
    cases = gpu.run("--baselines", "none", "--no-counters", spec=spec)
    assert [case["timing"]["method"] for case in cases.values()] == ["graph"] * 16
    # Specialisations of one Triton kernel have one name, and their own machine code.
    registers = [cases[f"columns={n}/dtype=float16"]["metrics"]["registers"] for n in (1024, 4096)]
    assert registers[0] < registers[1]
    only = "*/script/*=4096/*16/*triton"
    done = gpu.gpubench("profile", spec, "--filter", only, "--engine", "pc", "--report", "json")
    (case,) = json.loads(done.stdout)["cases"]
    assert case["profile"]["engine"] == "pc" and "rms_norm.py" in json.dumps(case["profile"])


def test_pytest_runs_beside_the_real_plugin(gpu):
    gpu.write(
        "test_a.py",
        """
        import torch, triton
        x = torch.ones(1 << 20, device="cuda")
        def test_fixture(benchmark): assert benchmark(torch.sum, x) == len(x)
        def test_do_bench(): triton.testing.do_bench(x.sin)
    """,
    )
    gpu.spec("pytest = ['test_a.py', '--benchmark-min-rounds=3']\nrounds = 2")
    cases = gpu.run("--no-counters").values()
    assert [(case["timing"]["method"], case["timing"]["cache"]) for case in cases] == [
        ("graph", "warm"),
        ("graph", "cold"),
    ]


def test_measure_takes_a_method_that_sees_the_work(gpu):
    gpu.env["PYTHONPATH"] = f"{gpu.build}/lib/gpubench/python"
    gpu.write(
        "notebook.py",
        """
        import json, torch, gpubench
        x = torch.ones(1 << 26, device="cuda")
        side = torch.cuda.Stream()
        def elsewhere():
            x[:8].sin()
            with torch.cuda.stream(side):
                x.sin()
        measured = map(gpubench.measure, (x.sin, elsewhere))
        print(json.dumps([(each.method, each.time_ns) for each in measured]))
    """,
    )
    (method, plain_ns), (other_method, other_ns) = json.loads(
        gpu.call(sys.executable, "notebook.py").stdout
    )
    assert (method, other_method) == ("graph", "stream") and other_ns > 0.9 * plain_ns


def test_cases_share_an_interpreter_unless_one_changes_a_mode(gpu):
    gpu.write(
        "b.py",
        f"""
        import os, sys, torch
        sys.path.append("{gpu.root}/tests/python/cases")
        from on_gpu import planted
        def case(k):
            assert torch.get_float32_matmul_precision() == "highest"
            open("pids", "a").write(f"{{os.getpid()}} ")
            if k == 2:
                torch.set_float32_matmul_precision("high")
            return planted("strided", False)
    """,
    )
    gpu.spec("python = 'b.py:case'\naxes.k = [1, 2, 3]\nrounds = 1")
    gpu.run("--no-counters")
    first, second, third = (gpu.folder / "pids").read_text().split()[:3]
    assert first == second != third


def test_each_way_to_a_librarys_kernel_is_verified_and_a_slower_callee_is_caught(gpu):
    shutil.copytree(HERE / "cases/library", gpu.folder, dirs_exist_ok=True)
    gpu.edit("ways.toml", "gate = { registers = { max = 64 } }", "")
    gpu.commit()
    slower = "  for (int i = 0; i < 2000; ++i) sum *= sum;\n  return sum;"
    gpu.edit("bend.cu", "  return sum;", slower)
    gpu.call("cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Release", "-DWIDTH=4")
    gpu.call("cmake", "--build", "build", "--parallel")
    paired = "run", "ways.toml", "--build-dir", "build", "--against", "HEAD", "--report", "json"
    cases = json.loads(gpu.gpubench(*paired, code=1).stdout)["cases"]
    verdicts = {case["id"][5:]: case["verdict"] for case in cases}
    slower = {name for name, verdict in verdicts.items() if verdict["result"] == "regressed"}
    expected = {"call", "name/way=header", "name/way=source", "database", "sources"}
    assert slower == expected, json.dumps([verdicts[name] for name in slower ^ expected])


def test_a_call_gives_its_launches_its_memory_and_only_its_own_kernels(gpu):
    gpu.defaults = ""
    gpu.write("k.cu", "__global__ void used(int* x) { *x = 1; }\n__global__ void idle() {}\n")
    gpu.spec(
        "source = 'k.cu'\nbuffers.x = { type = 'i32', count = 1, role = 'out' }\n"
        "call = 'void* p; cudaMallocAsync(&p, 1 << 22, stream); used<<<1, 1, 0, stream>>>(x); "
        "cudaMemsetAsync(p, 0, 4, stream); cudaFreeAsync(p, stream);'\n"
        "gate.peak_memory_bytes = { max = '8MiB' }"
    )
    case = gpu.run()[""]
    assert (case["metrics"]["launches"], case["metrics"]["peak_memory_bytes"]) == (2, 1 << 22)
    assert [kernel["name"] for kernel in case["code"]["kernels"]] == ["used(int*)"]


def test_a_kernel_is_held_against_cublas_and_an_edit_is_timed_alone(gpu):
    for name in "sgemm.cuh", "sgemm_versus.toml", "sgemm_tuning.toml":
        shutil.copy(gpu.root / "kernels/examples" / name, gpu.folder)
    versus = {"spec": "sgemm_versus.toml"}
    mine = gpu.run("--ci", "--set", "limit=20", **versus)["impl=mine"]
    assert mine["verdict"]["result"] == "same" and mine["metrics"]["relative_time"] > 1
    filtered = gpu.run("--set", "limit=0.5", "--filter", "*mine", code=1, **versus)
    assert list(filtered) == ["impl=mine"]

    gpu.gpubench("baseline", "update", "sgemm_versus.toml", "--set", "limit=20")
    cases = gpu.run("--ci", "--only-changed", "--set", "limit=20", **versus)
    assert all(case.get("not_timed") for case in cases.values()), json.dumps(cases)
    cases = gpu.run("--only-changed", "--set", "limit=20", "--set", "my_k=4096", code=1, **versus)
    assert cases["impl=mine"]["verdict"]["result"] == "regressed"

    few = "--set", "rows=1,4,96", "--set", "columns=8", "--set", "depth=64"
    done = gpu.gpubench("rank", "sgemm_tuning.toml", "--by", "rows", *few, "--report", "json")
    standings = [case["standing"] for case in json.loads(done.stdout)["groups"][0]["cases"]]
    # The largest tiles need more shared memory than a kernel may declare.
    assert standings == ["fastest", "slower", "build_failed"]


def test_rank_in_a_notebook(gpu):
    gpu.env["PYTHONPATH"] = f"{gpu.build}/lib/gpubench/python"
    gpu.write("notebook.py", """
        import gpubench, torch
        x = torch.randn(1 << 24, device="cuda")
        ranking = gpubench.rank({"twice": lambda: (x + 1) + 1, "once": lambda: x + 2})
        assert ranking.winners == ["once"] and 1.5 < ranking.variants[1].ratio < 2.5, ranking""")
    gpu.call(sys.executable, "notebook.py")
