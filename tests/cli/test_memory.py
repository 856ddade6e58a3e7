"""memory: BARs against lspci, what limits them, coherence, and the prerequisites of SVM."""
import json
import os
import re
import struct
import subprocess

import pytest

from support.machine import GIB, MIB, Function, Machine, gpu, host_bridge, root_port, write_files
from support.program import real_machine, report, run, text_of
from support.runtimes import Fakes, nvidia, report_live

UNITS = {"K": 1 << 10, "M": MIB, "G": GIB}
KFD = "sys/class/kfd/kfd/topology/nodes/1"
HMM_OPTIONS = "CONFIG_MMU_NOTIFIER=y\nCONFIG_HMM_MIRROR=y\nCONFIG_DEVICE_PRIVATE=y\n"
HMM_READY = {
    "proc/sys/kernel/osrelease": "6.8.0", "boot/config-6.8.0": HMM_OPTIONS + "CONFIG_DEBUG_KERNEL=y",
    "proc/driver/nvidia/version":
        "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  570.86.15  Release Build",
    "sys/module/nvidia_uvm/parameters/uvm_disable_hmm": "N"}


def devices(*inputs):
    return report("memory", *(word for path in inputs for word in ("--from", path)))["devices"]


def with_gpu(root, function, files=None, **options):
    machine = Machine(root, **options).add_root_bus(host_bridge(), root_port(function))
    write_files(root, files or {})
    return machine


def radeon(device=0x740F, size=64 * GIB, **options):
    return gpu((0x1002, device), driver="amdgpu", bars=(size, 2 * MIB), **options)


def kfd(capability, version=90010):
    return {f"{KFD}/properties": f"simd_count 416\nsimd_per_cu 4\nlocation_id 256\ndomain 0\n"
                                 f"gfx_target_version {version}\ncapability {capability}"}


def lacking(device):
    return {need["name"]: need["state"] for need in device["svm_prerequisites"] if need["state"] != "met"}


@pytest.mark.parametrize("name, index, limit", [
    ("aws-g2*", 1, "hypervisor"), ("b550*", 1, None), ("dell*", 2, None), ("esc8000a*", 2, None),
    ("kvm*", 1, "hypervisor"), ("x299*", 1, "address-space"), ("x570*", 1, "card"), ("x670e*", 1, None)])
def test_bars_match_the_dumps(name, index, limit):
    dump = real_machine(f"lspci/{name}")
    found = devices(dump)
    for device in found:
        record = re.search(rf"^(?:0000:)?{device['bdf'][5:]} .*?Capabilities", text_of(dump), re.M | re.S)
        assert [(bar["index"], bar["prefetchable"], bar["size"]) for bar in device["bars"]] == [
            (int(number), not negation, int(size) * UNITS[unit]) for number, negation, size, unit in
            re.findall(r"Region (\d): Memory .* (non-)?prefetchable\).*\[size=(\d+)(\w)", record[0])]
    first = found[0]
    assert [bar["index"] for bar in first["bars"] if bar["role"] == "vram"] == [index]
    assert (first["cpu_mapping"], first["coherent"], first["visible_limit"]) == (
        "write-combining", False, limit)


@pytest.mark.parametrize("make", [gpu, radeon])
def test_lspci_with_one_v_gives_the_bars_without_their_numbers(tmp_path, make):
    machine = with_gpu(tmp_path / "tree", make())
    short, full = tmp_path / "v.txt", tmp_path / "vv.txt"
    short.write_text(machine.lspci("-v"))
    full.write_text(machine.lspci("-vv"))
    expected = devices(full)[0]["bars"]
    assert "vram" in [bar["role"] for bar in expected]
    for inputs in [short], [short, short]:
        assert devices(*inputs)[0]["bars"] == [{**bar, "index": None} for bar in expected]
    for inputs in [short, full], [full, short]:
        assert devices(*inputs)[0]["bars"] == expected


def test_resizable_sizes():
    bar = devices(real_machine("lspci/x299*"))[0]["bars"][1]
    assert bar["possible_sizes"] == [64 * MIB << n for n in range(11)]


def test_shared_dram_is_not_coherence():
    apu = devices(real_machine("lspci/x670e*"))[2]
    assert (apu["shares_dram"], apu["coherent"], apu["cpu_mapping"]) == (True, False, "write-combining")
    assert [bar["role"] for bar in apu["bars"]] == ["vram", "doorbells", "registers"]
    intel = devices(real_machine("lspci/laptop*"))[0]
    assert [(bar["role"], bar["size"]) for bar in intel["bars"]] == [("registers", None), ("aperture", None)]
    assert intel["shares_dram"] and intel["coherent"] is None


@pytest.mark.parametrize("pattern, count, coherent", [
    ("lspci/flat-gb200*", 4, True), ("sysfs/hwloc-nvidiagpu*", 6, True),
    ("sysfs/kfd-mi210*", 8, False), ("sysfs/kfd-mi300*", 8, False)])
def test_real_coherence(pattern, count, coherent):
    assert [(d["coherent"], d["cpu_mapping"]) for d in devices(real_machine(pattern))] == [
        (coherent, "cached" if coherent else None)] * count


@pytest.mark.parametrize("function, files, coherent", [
    *((gpu((0x10DE, product)), {}, True) for product in (0x2342, 0x2941, 0x31A1, 0x31C3)),
    (gpu((0x10DE, 0x3182)), {}, False),  # B300, on PCIe
    (gpu(), {"proc/driver/nvidia/gpus/0000:01:00.0/numa_status": "Node: -1\nStatus: disabled"}, False),
    (radeon(0x74A0), {}, True),
    (radeon(0x7408), kfd(0x18000000), True),
    (radeon(0x7408), kfd(0x08000000) | {"proc/sys/kernel/osrelease": "6.8.0"}, False),
    (radeon(0x7408), kfd(0x08000000) | {"proc/sys/kernel/osrelease": "5.14.0"}, None),
    (radeon(0x7408), {}, None),
])
def test_coherent_products(function, files, coherent, tmp_path):
    with_gpu(tmp_path, function, files)
    [device] = devices(tmp_path)
    assert device["coherent"] is coherent
    assert device["cpu_mapping"] == {True: "cached", False: "write-combining", None: None}[coherent]


@pytest.mark.parametrize("device, coherent", [(0x1DB5, True), (0x15F9, None)])
def test_only_volta_is_coherent_on_power(device, coherent, tmp_path):
    Machine(tmp_path).add_root_bus(root_port(gpu((0x10DE, device)), ids=(0x1014, 0x04C1)),
                                   Function((0x1014, 0x04EA), 0x068000))
    write_files(tmp_path, {"proc/cpuinfo": "cpu : POWER9"})
    assert devices(tmp_path)[0]["coherent"] is coherent


def offer_sizes(function, sizes, order):
    """Adds a Resizable BAR capability for BAR 0 behind the first extended one."""
    config = bytearray((function.path / "config").read_bytes())
    struct.pack_into("<I", config, 0x100, 0x200 << 20 | 1 << 16 | 1)
    struct.pack_into("<III", config, 0x200, 1 << 16 | 0x15, sizes >> 16, (order - 20) << 8 | 1 << 5)
    write_files(function.path, {"config": config})


@pytest.mark.parametrize("size, offered, visible, limit", [
    (16 * GIB, None, 16 * GIB, "none"),
    (16 * GIB, None, 1 * GIB, "driver"),
    (256 * MIB, None, 256 * MIB, "card"),
    (256 * MIB, 256 * MIB, 256 * MIB, "card"),
    (256 * MIB, 256 * MIB | 16 * GIB, 256 * MIB, "firmware"),
])
def test_what_limits_visible_memory(size, offered, visible, limit, tmp_path):
    card = radeon(0x73BF, size, files={"mem_info_vram_total": 16 * GIB, "mem_info_vis_vram_total": visible})
    with_gpu(tmp_path, card)
    if offered:
        offer_sizes(card, offered, 28)
    [device] = devices(tmp_path)
    assert (device["visible_memory"], device["visible_limit"]) == (visible, limit)


def test_a_user_does_not_blame_the_card(tmp_path):
    card = radeon(0x73BF, 256 * MIB, files={"mem_info_vram_total": 16 * GIB})
    with_gpu(tmp_path, card)
    write_files(card.path, {"config": (card.path / "config").read_bytes()[:64]})
    [device] = devices(tmp_path)
    assert device["visible_limit"] is None and "as root" in device["visible_detail"]
    write_files(card.path, {"resource0_resize": "0000000000007f00"})
    assert devices(tmp_path)[0]["visible_limit"] == "firmware"
    write_files(card.path, {"power_state": "D3cold"})
    assert devices(tmp_path)[0]["visible_limit"] is None


@pytest.mark.parametrize("flags, files", [(0x140204, {}), (0x14220C, {"proc/cmdline": "ro nopat"})])
def test_uncached(flags, files, tmp_path):
    with_gpu(tmp_path, radeon(files={"resource": f"0x100000000 0x10fffffff {flags:#x}"}), files)
    assert devices(tmp_path)[0]["cpu_mapping"] == "uncached"


@pytest.mark.parametrize("change, lacks, expected", [
    ({}, {}, True),
    ({"sys/module/nvidia_uvm/parameters/uvm_disable_hmm": "Y"}, {"uvm_disable_hmm=0": "missing"}, False),
    ({"sys/module/nvidia_uvm/parameters/uvm_disable_hmm": "?"}, {"uvm_disable_hmm=0": "unknown"}, None),
    ({"proc/driver/nvidia/version": "NVRM version: NVIDIA UNIX x86_64 Kernel Module  525.60.13  Wed"},
     {"open kernel modules": "missing", "driver 535 or later": "missing"}, False),
    ({"boot/config-6.8.0": HMM_OPTIONS.replace("MMU_", "") + "CONFIG_DEBUG_KERNEL=y"},
     {"CONFIG_MMU_NOTIFIER": "missing"}, False),
    ({"boot/config-6.8.0": HMM_OPTIONS[:45]}, {"CONFIG_DEVICE_PRIVATE": "unknown"}, None),
    ({"proc/sys/kernel/osrelease": "6.1.0-9-amd64", "boot/config-6.1.0-9-amd64": HMM_OPTIONS},
     {"Linux 6.1.24, 6.2.11 or 6.3": "unknown"}, None),
    ({"proc/sys/kernel/osrelease": "5.15.0", "boot/config-5.15.0": HMM_OPTIONS},
     {"Linux 6.1.24, 6.2.11 or 6.3": "missing"}, False),
])
def test_nvidia_prerequisites(change, lacks, expected, tmp_path):
    with_gpu(tmp_path, gpu(), HMM_READY | change)
    [device] = devices(tmp_path)
    assert (lacking(device), device["svm_expected"]) == (lacks, expected)
    text = " ".join(run("memory", "--from", tmp_path).stdout.split())
    assert all(name in text for name in lacks)


@pytest.mark.parametrize("files, lacks", [
    (kfd(0x08000000), {}),
    (kfd(0), {"KFD's SVM interface": "missing"}),
    (kfd(0x08000000, 110000), {"XNACK": "unsupported"}),
    (kfd(0x08000000, 90008) | {"sys/module/amdgpu/parameters/noretry": 1}, {"XNACK": "missing"}),
    (kfd(0x08000000, 90008) | {"sys/module/amdgpu/parameters/noretry": -1}, {"XNACK": "unknown"}),
])
def test_amd_prerequisites(files, lacks, tmp_path):
    with_gpu(tmp_path, radeon(), files)
    assert lacking(devices(tmp_path)[0]) == lacks


def test_svm_bits_are_those_of_clinfo():
    env = {"RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1"}
    platforms = json.loads(subprocess.run(["clinfo", "--json"], capture_output=True, check=True,
                                          env={**os.environ, **env}).stdout)
    theirs = sorted((platform["CL_PLATFORM_NAME"], device.get("CL_DEVICE_SVM_CAPABILITIES", {}).get("raw", 0))
                    for platform, listed in zip(platforms["platforms"], platforms["devices"])
                    for device in listed.get("online", ()))
    ours = sorted((claim["runtime_driver"], sum(bool(claim[bit]) << n for n, bit in enumerate(
                      ("coarse_buffer", "fine_buffer", "fine_system", "atomics"))))
                  for device in report("memory", env=env)["devices"]
                  for claim in device["svm"] if claim["runtime"] == "opencl")
    assert theirs and ours == theirs


@pytest.mark.parametrize("device, attributes, conflict, coherent", [
    (0x2331, {"attribute_88": 1}, None, False),
    (0x1DB4, {"attribute_88": 1, "attribute_75": 7}, "claims system SVM", False),
    (0x2331, {"attribute_88": 1, "attribute_100": 1}, None, True),
])
def test_a_claim_stands_beside_the_prerequisites(device, attributes, conflict, coherent, tmp_path):
    machine = with_gpu(tmp_path / "tree", gpu((0x10DE, device)))
    fakes = Fakes(tmp_path, nvidia("0000:01:00.0", **attributes), runtimes=["cuda"])
    [found] = report_live(machine, "memory", "GPU0", env=fakes.env)["devices"]
    [claim] = found["svm"]
    assert (claim["runtime"], claim["fine_system"], found["coherent"]) == ("cuda", True, coherent)
    assert not conflict or (conflict in claim["conflict"] and found["svm_expected"] is False)


@pytest.mark.parametrize("device, disabled, raised", [(0x2331, "Y", 1), (0x2331, "N", 0), (0x1DB4, "Y", 0)])
def test_the_finding_names_what_could_be_supplied(device, disabled, raised, tmp_path):
    with_gpu(tmp_path, gpu((0x10DE, device)),
             HMM_READY | {"sys/module/nvidia_uvm/parameters/uvm_disable_hmm": disabled})
    assert [(f["severity"], f["summary"]) for f in report("check", "--from", tmp_path, status=None)["findings"]
            if f["id"] == "svm-prerequisite"] == raised * [
        ("info", "GPU0 cannot use pointers from malloc without uvm_disable_hmm=0")]


def test_a_snapshot_replays(tmp_path):
    with_gpu(tmp_path / "tree", gpu(), HMM_READY)
    run("snapshot", "--from", tmp_path / "tree", "-o", tmp_path / "snapshot.tar.gz")
    assert devices(tmp_path / "snapshot.tar.gz") == devices(tmp_path / "tree")


def test_no_gpu_is_an_answer(tmp_path):
    Machine(tmp_path).add_root_bus(host_bridge())
    assert run("memory", "--from", tmp_path).stdout == "No GPU was found.\n"


@pytest.mark.parametrize("flags, is_guest", [("fpu", False), ("fpu hypervisor", True)])
def test_t22_a_guest_is_told_that_its_mapping_type_may_not_hold(tmp_path, flags, is_guest):
    machine = Machine(tmp_path, flags=flags).add_root_bus(root_port(gpu()))
    assert ("hypervisor can override" in " ".join(run("memory", "--from", machine).stdout.split())) is is_guest
