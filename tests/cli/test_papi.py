"""libpeerlane-papi, through clients compiled against PAPI's own header. They check the calls' rules."""
import os
import subprocess
from pathlib import Path

import pytest

from support.cpus import SYSTEM, numbers, write_cpus
from support.program import BUILD, REPOSITORY, real_machine

CLIENT = BUILD / "tests/papi/papi-client"
BAD_ID, UNKNOWN = "error -1", "error -4"

pytestmark = pytest.mark.skipif(not CLIENT.exists(), reason="libpapi-dev is not installed")


def answers(*command, env=None):
    """Values by attribute, without its type, and then by id."""
    result = subprocess.run(command, capture_output=True, text=True, timeout=120,
                            env={**os.environ, **(env or {})})
    assert result.returncode == 0, result.stderr
    table = {}
    for line in result.stdout.splitlines():
        index, name, value = line.split(" ", 2)
        for kind in "_UINT_", "_ULONG_", "_CHAR_":
            name = name.replace(kind, "_")
        table.setdefault(name, {})[int(index)] = int(value) if value.isdigit() else value
    return table


def on_tree(tree):
    return answers(f"{CLIENT}-on-tree", env={"TREE": str(tree)})


def given(values):
    return {index: value for index, value in values.items() if value != BAD_ID}


def test_this_host_has_the_values_of_sysfs():
    ours, system = answers(CLIENT), Path("/", SYSTEM)
    online = numbers((system / "cpu/online").read_text().strip())
    assert ours["CPU_THREAD_COUNT"][0] == len(online)
    for cache in (system / f"cpu/cpu{min(online)}/cache").glob("index*/size"):
        def read(name):
            return (cache.parent / name).read_text().strip()
        name = f"CPU_L{read('level')}{read('type')[0]}_CACHE_"
        if name + "SIZE" in ours:
            assert ours[name + "SIZE"][0] == int(read("size")[:-1]) * 1024
            assert ours[name + "LINE_SIZE"][0] == int(read("coherency_line_size"))
    for node in system.glob("node/node[0-9]*"):
        index, cpus = int(node.name[4:]), numbers((node / "cpulist").read_text().strip()) & online
        assert ours["CPU_THR_PER_NUMA"][index] == len(cpus)
        assert ours["CPU_NUMA_MEM_SIZE"][index] == int((node / "meminfo").read_text().split()[3]) >> 10
        assert all(ours["CPU_THR_NUMA_AFFINITY"].get(cpu, index) == index for cpu in cpus)


def test_names_and_identity_are_those_of_the_real_library(tmp_path):
    subprocess.run(["cc", REPOSITORY / "tests/papi/client.c", "-o", tmp_path / "real", "-lpapi",
                    "-pthread"], check=True)
    theirs, ours = answers(tmp_path / "real", "dump"), answers(CLIENT, "dump")
    same = ["CPU_VENDOR", "CPU_STATUS", "CPU_COUNT", "CUDA_TYPE", "CUDA_VENDOR", "ROCM_TYPE"]
    if os.uname().machine == "x86_64":
        same += ["CPU_TYPE", "CPU_NAME", "CPU_STEPPING"]
    assert {name: ours[name] for name in same} == {name: theirs[name] for name in same}


def test_more_threads_and_memory_than_papi_holds(tmp_path):
    write_cpus(tmp_path, cores=80, threads=8, node=40, memory_kib=6 << 30)
    ours = on_tree(tmp_path)
    assert (ours["CPU_THREAD_COUNT"][0], ours["CPU_CORE_COUNT"][0]) == (640, 80)
    assert given(ours["CPU_NUMA_MEM_SIZE"]) == {40: 6 << 20}
    assert given(ours["CPU_THR_PER_NUMA"]) == {40: 640}
    assert [ours[f"CPU_L1D_CACHE_{name}"][0] for name in ("SIZE", "LINE_SIZE", "LINE_COUNT", "ASSOC")] == [
        32768, 64, 512, 8]
    assert ours["CPU_L1I_CACHE_SIZE"][0] == ours["CPU_L3U_CACHE_SIZE"][0] == UNKNOWN


def test_offline_threads_and_nodes_without_cpus():
    ours = on_tree(real_machine("sysfs/hwloc-nvidiagpu*"))
    assert given(ours["CPU_THR_NUMA_AFFINITY"]) == {
        **dict.fromkeys(range(16), 0), **dict.fromkeys(range(88, 104), 8)}
    assert given(ours["CPU_THR_PER_NUMA"]) == {0: 16, 8: 16, **dict.fromkeys(range(250, 256), 0)}
    assert [ours[f"CPU_{name}"][0] for name in ("VENDOR", "SOCKET_COUNT", "CORE_COUNT", "NUMA_COUNT")] == [
        3, 2, 4, 8]


def test_hybrid_cores():
    ours = on_tree(real_machine("sysfs/hwloc-20em64t*"))
    assert [ours[f"CPU_{name}"][0] for name in (
        "THREAD_COUNT", "CORE_COUNT", "L1D_CACHE_SIZE", "L1I_CACHE_SIZE", "FAMILY", "MODEL")] == [
        20, 14, 49152, 32768, 6, 186]


def test_rocm_devices_come_from_kfd():
    ours = on_tree(real_machine("sysfs/kfd-mi210*"))
    assert (ours["ROCM_COUNT"][0], ours["CUDA_COUNT"][0]) == (8, 0)
    assert ours["ROCM_STATUS"][0] == "Device Initialized" != ours["CUDA_STATUS"][0]
    assert 0x0300 in ours["ROCM_UID"].values()
    assert {name[5:]: values[7] for name, values in ours.items() if name.startswith("ROCM_")
            and 7 in values and name != "ROCM_UID"} == {
        "DEVICE_NAME": "gfx90a", "WAVEFRONT_SIZE": 64, "WORKGROUP_SIZE": 1024, "WAVE_PER_CU": 32,
        "SHM_PER_WG": 65536, "CU_COUNT": 104, "SIMD_PER_CU": 4, "COMP_CAP_MAJOR": 1, "COMP_CAP_MINOR": 1,
        **{f"WG_DIM_{axis}": 1024 for axis in "XYZ"}, **{f"GRD_DIM_{axis}": 2**32 - 1 for axis in "XYZ"}}


def test_each_partition_is_a_device():
    ours = on_tree(real_machine("sysfs/kfd-mi300*"))
    assert ours["ROCM_COUNT"][0] == len(set(ours["ROCM_UID"].values())) == 63
    assert set(ours["ROCM_CU_COUNT"].values()) == {38}
