"""The routing rules, on made-up machines, read from sysfs and from what lspci prints of them."""
import re
import shutil
import struct

import pytest
from support.machine import (ACS_CLEAR, ACS_ON, INTEGRATED, Function, Machine, gpu, host_bridge,
                             link, nic, port, root_port, ssd, switch, switched_pair, write_files)
from support.program import pairs, report, run

RR, CR, EC = (0x7F, 0x04), (0x7F, 0x08), (0x7F, 0x20)
LSPCI_FORMS = [("-nnDvvvxxxx",), ("-vv",), ("-nvvv",), ("-xxxx",)]
LINE = re.compile(r"P2P platform routing check for \w+ \(\S+\) <-> \w+ \(\S+\): "
                  r"ACS: (OK|WARNING|UNKNOWN), .+\. "
                  r"IOMMU Modes: (OK|WARNING|UNKNOWN), [a-z-]+/[a-z-]+(; .+)?\. Route: ([a-z-]+), .+\.")


def only_pair(machine, *options):
    [pair] = pairs("--from", machine, *options).values()
    return pair


def judged(machine):
    """The machine's one pair, after checking that every form of dump gives the same verdict."""
    pair = only_pair(machine)
    for flags in LSPCI_FORMS:
        [other] = pairs("--from", "-", stdin=machine.lspci(*flags)).values()
        for field in "route", "directions", "acs", "link":
            assert other[field] == pair[field], flags
    return pair


def ways(pair):
    return [entry["route"] for entry in pair["directions"]]


def deciders(pair):
    return {bridge["bdf"][5:]: bridge["decisive"] for bridge in pair["acs"]["bridges"]}


def test_a_clean_switch_is_direct(tmp_path):
    pair = judged(switched_pair(tmp_path))
    assert (pair["distance"], pair["route"], pair["effective_route"], pair["kernel"]) == (
        "PIX", "direct", "direct", "direct")
    assert pair["acs"]["status"] == pair["iommu"]["status"] == "ok"
    assert pair["link"] == {"bytes_per_second": 31507692307, "narrowest": "0000:02:00.0"}
    assert [(entry["requester"], entry["operation"]) for entry in pair["directions"]] == [
        (address, operation) for address in (pair["a"], pair["b"]) for operation in ("write", "read")]


def test_both_warnings_share_one_line_that_names_every_bridge(tmp_path):
    machine = switched_pair(tmp_path, ACS_ON, ACS_ON, iommu="DMA-FQ")
    [line] = run("p2p", "--from", machine).stdout.splitlines()
    assert LINE.fullmatch(line).group(1, 2, 4) == ("WARNING", "WARNING", "redirected")
    assert "GPU0 (0000:03:00.0) <-> GPU1 (0000:04:00.0)" in line
    assert "0000:02:00.0 (ACSCap=0x5f ACSCtl=0x1d), 0000:02:01.0 (ACSCap=0x5f ACSCtl=0x1d)" in line


@pytest.mark.parametrize("first, second, expected", [
    (RR, ACS_CLEAR, "redirected redirected direct direct"),
    (CR, ACS_CLEAR, "direct direct direct redirected"),
    (ACS_CLEAR, CR, "direct redirected direct direct"),
    (CR, RR, "direct direct redirected redirected"),
    (EC, ACS_CLEAR, "unknown unknown direct direct"),
    ((0x5F, 0x13), None, "direct direct direct direct"),
    ((0x01, 0x0D), ACS_CLEAR, "direct direct direct direct"),
])
def test_each_bit_steers_its_own_direction(tmp_path, first, second, expected):
    assert ways(judged(switched_pair(tmp_path, first, second))) == expected.split()


def test_egress_control_is_no_warning_but_linux_counts_it(tmp_path):
    pair = judged(switched_pair(tmp_path, EC))
    assert (pair["acs"]["status"], pair["route"], pair["kernel"]) == ("ok", "unknown", "host-bridge")


def test_only_the_low_seven_bits_are_shown(tmp_path):
    [bridge] = judged(switched_pair(tmp_path, (0x20DF, 0x011D)))["acs"]["bridges"]
    assert (bridge["cap"], bridge["ctl"]) == (0x5F, 0x1D)


def test_a_port_above_the_meeting_point_is_not_on_the_path(tmp_path):
    pair = judged(Machine(tmp_path).add_root_bus(
        root_port(switch(port(gpu()), port(gpu())), acs=ACS_ON)))
    assert (pair["acs"]["status"], pair["route"]) == ("ok", "direct")


def test_a_port_below_the_parting_decides_nothing(tmp_path):
    pair = judged(Machine(tmp_path).add_root_bus(host_bridge(), root_port(
        switch(port(switch(port(gpu(), acs=ACS_ON))), port(gpu())))))
    assert (pair["distance"], pair["route"], pair["kernel"]) == ("PXB", "direct", "host-bridge")
    assert (pair["acs"]["status"], deciders(pair)) == ("warning", {"04:00.0": False})


@pytest.mark.parametrize("acs, status", [(ACS_CLEAR, "ok"), (ACS_ON, "warning")])
def test_two_root_ports_cross_the_root_complex_whatever_acs_says(tmp_path, acs, status):
    pair = judged(Machine(tmp_path).add_root_bus(root_port(gpu(), acs=acs), root_port(gpu())))
    assert (pair["distance"], pair["route"], pair["acs"]["status"]) == ("PHB", "root-complex", status)
    assert not any(deciders(pair).values())


@pytest.mark.parametrize("acs, route", [(None, "unknown"), (ACS_ON, "redirected")])
def test_two_functions_of_one_device_are_never_promised_a_route(tmp_path, acs, route):
    pair = judged(Machine(tmp_path).add_root_bus(root_port(gpu(acs=acs), gpu(acs=acs))))
    assert pair["route"] == route


def test_an_endpoints_own_acs_misleads_only_linux(tmp_path):
    pair = judged(Machine(tmp_path).add_root_bus(
        host_bridge(), root_port(switch(port(gpu(acs=ACS_ON)), port(gpu())))))
    assert (pair["acs"]["status"], pair["route"], pair["kernel"]) == ("ok", "direct", "host-bridge")


def test_intel_chipset_ports_keep_their_control_word_elsewhere(tmp_path):
    chipset = root_port(gpu(), ids=(0x8086, 0xA110), acs=(0x0F, 0))
    machine = Machine(tmp_path).add_root_bus(chipset, root_port(gpu()))
    with open(chipset.path / "config", "r+b") as config:
        config.seek(0x188)
        config.write(struct.pack("<I", 0x0D))
    assert only_pair(machine)["acs"]["bridges"][0]["ctl"] == 0x0D
    for flags, status in ("-nnvvxxxx", "warning"), ("-nnvv", "unknown"), ("-vv", "unknown"):
        [pair] = pairs("--from", "-", stdin=machine.lspci(flags)).values()
        assert pair["acs"]["status"] == status


@pytest.mark.parametrize("control, words", [(0x5D, "go direct from 0000:03:00.0"),
                                            (0x5F, "blocked at 0000:02:00.0")])
def test_ats_is_named_where_it_changes_the_route(tmp_path, control, words):
    pair = judged(Machine(tmp_path).add_root_bus(root_port(
        switch(port(gpu(ats=True), acs=(0x5F, control)), port(gpu())))))
    assert pair["route"] == "redirected" and words in pair["reason"]


@pytest.mark.parametrize("group_type, mode, status, effective", [
    ("identity", "identity", "ok", "direct"), (None, "none", "ok", "direct"),
    ("DMA", "translated-dma", "warning", "redirected"),
    ("DMA-FQ", "translated-dma", "warning", "redirected"),
    ("unmanaged", "translated", "warning", "redirected"),
    ("blocked", "blocked", "warning", "redirected"), ("unknown", "unknown", "unknown", "unknown"),
])
def test_iommu_modes(tmp_path, group_type, mode, status, effective):
    pair = only_pair(switched_pair(tmp_path, iommu=group_type))
    assert (pair["iommu"]["modes"], pair["iommu"]["status"]) == ([mode, mode], status)
    assert (pair["route"], pair["effective_route"]) == ("direct", effective)


def test_missing_iommu_directories_prove_nothing(tmp_path):
    machine = switched_pair(tmp_path, iommu=None)
    shutil.rmtree(tmp_path / "sys/class/iommu")
    assert only_pair(machine)["iommu"]["modes"] == ["unknown", "unknown"]


def test_the_default_domain_says_nothing_of_a_device_under_vfio(tmp_path):
    machine = Machine(tmp_path).add_root_bus(root_port(gpu(driver="vfio-pci")), root_port(gpu()))
    assert only_pair(machine)["iommu"]["modes"] == ["unknown", "identity"]


def test_an_assumption_fills_gaps_and_overrules_nothing(tmp_path):
    machine = switched_pair(tmp_path, iommu="DMA")
    assert only_pair(machine, "--assume", "iommu=none")["iommu"]["status"] == "warning"
    output = run("p2p", "--from", "-", "--assume", "iommu=none", stdin=machine.lspci("-vv")).stdout
    assert "Assumed: iommu=none" in output and "OK, none/none. Route: direct" in output


def test_advice_fits_the_platform(tmp_path):
    machine = switched_pair(tmp_path, iommu="DMA")
    assert "iommu=pt" in only_pair(machine)["iommu"]["advice"]
    write_files(tmp_path, {"proc/cpuinfo": "processor\t: 0\nCPU implementer\t: 0x41"})
    advice = only_pair(machine)["iommu"]["advice"]
    assert "iommu.passthrough=1" in advice and "iommu=pt" not in advice


@pytest.mark.parametrize("cpu, bridge_ids, one_bus, two_buses", [
    (("AuthenticAMD", 0x19), (0x1022, 0x1480), "host-bridge", "host-bridge"),
    (("AuthenticAMD", 0x15), (0x1022, 0x1410), "refused", "refused"),
    (("HygonGenuine", 0x18), (0x1D94, 0x1450), "refused", "refused"),
    (("GenuineIntel", 6), (0x8086, 0x09A2), "host-bridge", "host-bridge"),
    (("GenuineIntel", 6), (0x8086, 0x2F00), "host-bridge", "refused"),
    (("GenuineIntel", 6), (0x8086, 0x6F00), "refused", "refused"),
])
def test_which_host_bridges_linux_trusts(tmp_path, cpu, bridge_ids, one_bus, two_buses):
    machine = Machine(tmp_path, cpu=cpu)
    machine.add_root_bus(host_bridge(bridge_ids), root_port(gpu()), root_port(gpu()))
    machine.add_root_bus(host_bridge(bridge_ids), root_port(gpu()))
    assert [pair["kernel"] for pair in pairs("--from", machine).values()] == [
        one_bus, two_buses, two_buses]


@pytest.mark.parametrize("nodes, distance", [((0, 0), "NODE"), ((0, 1), "SYS"), ((-1, -1), "NODE"),
                                             ((-1, 1), "unknown")])
def test_distance_between_root_buses(tmp_path, nodes, distance):
    machine = Machine(tmp_path)
    for node in nodes:
        machine.add_root_bus(root_port(gpu()), numa=node)
    assert only_pair(machine)["distance"] == distance


def test_the_link_is_its_width_now_at_the_lower_top_speed(tmp_path):
    idle = {"link": (5, 16), "negotiated": (1, 4)}
    pair = judged(Machine(tmp_path).add_root_bus(root_port(
        switch(port(gpu()), port(gpu(**idle), link=(3, 16), negotiated=(1, 4))), link=(1, 1))))
    assert pair["link"] == {"bytes_per_second": 3938461538, "narrowest": "0000:02:01.0"}


@pytest.mark.parametrize("ids, outer, inner", [
    ((0x8086, 0x56A0), (0x8086, 0x4FA0), (0x8086, 0x4FA4)),
    ((0x1002, 0x744C), (0x1002, 0x1478), (0x1002, 0x1479))])
def test_a_switch_on_the_card_is_no_distance_and_no_link(tmp_path, ids, outer, inner):
    def card():
        return port(switch(port(gpu(ids, link=(1, 1)), ids=inner, link=(1, 1)), ids=outer))

    pair = only_pair(Machine(tmp_path).add_root_bus(root_port(switch(card(), card()))))
    assert (pair["distance"], pair["link"]["bytes_per_second"]) == ("PIX", 31507692307)


def test_a_guest_hides_the_route_unless_bare_metal_is_assumed(tmp_path):
    machine = switched_pair(tmp_path, flags="fpu hypervisor")
    pair = only_pair(machine)
    assert {pair["acs"]["status"], pair["iommu"]["status"], pair["route"], pair["effective_route"],
            *ways(pair)} == {"unknown"}
    assert only_pair(machine, "--assume", "bare-metal")["effective_route"] == "direct"


def test_a_drive_behind_vmd_takes_the_vmd_endpoints_place_and_group(tmp_path):
    vmd, drive = Function((0x8086, 0x28C0), 0x010400, INTEGRATED, iommu="DMA"), ssd()
    machine = Machine(tmp_path).add_root_bus(root_port(gpu()), vmd)
    machine.iommu = None
    machine.add_root_bus(root_port(drive), domain=0x10000, below=vmd)
    pair = only_pair(machine, "--with", "ssd")
    assert (pair["b"], pair["distance"], pair["route"]) == ("10000:01:00.0", "PHB", "root-complex")
    assert pair["iommu"]["modes"] == ["identity", "translated-dma"]


def test_only_physical_gpus_are_paired(tmp_path):
    physical, virtual = gpu(), gpu()
    machine = Machine(tmp_path).add_root_bus(
        root_port(physical, virtual), root_port(gpu((0x1A03, 0x2000), cls=0x030000)),
        root_port(gpu((0x1002, 0x74A1), cls=0x120000)), root_port(gpu((0x1DA3, 0x1020), cls=0x120000)))
    link(virtual.path / "physfn", physical.path)
    assert list(pairs("--from", machine)) == [("01:00.0", "03:00.0")]


def test_with_pairs_each_gpu_with_those_kinds_and_nothing_else(tmp_path):
    machine = Machine(tmp_path).add_root_bus(root_port(
        switch(port(nic()), port(gpu()), port(ssd()), port(gpu()), port(nic()))))
    labels = [(pair["a_label"], pair["b_label"])
              for pair in pairs("--from", machine, "--with", "nic").values()]
    assert labels == [("NIC0", "GPU0"), ("NIC0", "GPU1"), ("GPU0", "GPU1"), ("GPU0", "NIC1"),
                      ("GPU1", "NIC1")]
    assert len(pairs("--from", machine, "--with", "nic,ssd")) == 7


@pytest.mark.parametrize("name", ["GPU1", "gpu1", "04:00.0", "0000:04:00.0", "00000000:04:00.0"])
def test_two_named_devices_show_their_hops(tmp_path, name):
    machine = switched_pair(tmp_path, ACS_ON)
    [pair] = report("p2p", name, "GPU0", "--from", machine)["pairs"]
    assert [(hop["bdf"][5:], hop["decisive"]) for hop in pair["hops"]] == [
        ("03:00.0", False), ("02:00.0", True), ("01:00.0", False), ("02:01.0", True),
        ("04:00.0", False)]
    assert re.search(r"02:00\.0 +switch port +ACS redirects \(0x1d\), decides the route",
                     run("p2p", "GPU0", name, "--from", machine).stdout)


def test_any_two_functions_have_a_path(tmp_path):
    machine = switched_pair(tmp_path)
    assert only_pair(machine, "00:00.0", "GPU0")["route"] == "root-complex"
    assert only_pair(machine, "01:00.0", "GPU0")["route"] == "unknown"
    assert "GPU1" in run("p2p", "GPU0", "GPU7", "--from", machine, status=69).stderr
    run("p2p", "GPU0", "03:00.0", "--from", machine, status=64)


def test_a_path_between_root_ports_shows_the_cpu(tmp_path):
    machine = Machine(tmp_path).add_root_bus(host_bridge(), root_port(gpu()), root_port(gpu()))
    rows = [line.split() for line in run("p2p", "GPU0", "GPU1", "--from", machine).stdout.splitlines()]
    top = rows.index(["CPU", "root", "complex"])
    assert [rows[top - 1][0], rows[top + 1][0]] == ["0000:00:02.0", "0000:00:03.0"]
