"""Public dumps of real machines, and captures of a real kernel, with their known answers."""
import re
from collections import Counter

import pytest
from support.guest import AS_BARE_METAL, STAND_INS
from support.program import FIXTURES, MACHINES, pairs, real_machine, report, run, text_of

CAPTURES = sorted((FIXTURES / "guest").iterdir())


def dump(name):
    return real_machine(f"lspci/{name}*")


@pytest.mark.parametrize("name, expected", [
    ("esc8000a", {"PIX direct ok": 4, "NODE root-complex ok": 8, "SYS root-complex ok": 16}),
    ("dell", {"NODE root-complex ok": 12, "SYS root-complex ok": 16}),
    ("x299sage", {"PIX direct ok": 1, "NODE root-complex ok": 2}),
    ("b550", {"PIX direct ok": 1, "PXB direct ok": 2}),
    ("x670e", {"PHB root-complex warning": 3}),
    ("kvm", {"PHB unknown unknown": 6}),
    ("laptop", {"PHB root-complex ok": 1}),
    ("flat-8xvega20", {"unknown unknown unknown": 28}),
    ("flat-gb200", {"unknown unknown unknown": 6}),
    ("flat-vm", {"unknown unknown unknown": 28}),
    ("x570", {}), ("aws", {}), ("asus", {}), ("nonroot", {}),
])
def test_distance_route_and_acs(name, expected):
    assert Counter(f"{pair['distance']} {pair['route']} {pair['acs']['status']}"
                   for pair in pairs("--from", dump(name)).values()) == expected


def test_distances_are_those_that_nvidia_smi_printed():
    rows = [line.split("\t") for line in text_of(real_machine("esc8000a/nvidia-smi-topo.txt")).split("\n")
            if line.startswith("GPU")]
    assert {(pair["a_label"], pair["b_label"]): pair["distance"]
            for pair in pairs("--from", dump("esc8000a")).values()} == {
        (f"GPU{a}", f"GPU{b}"): rows[a][b + 1] for a in range(8) for b in range(a + 1, 8)}


def test_redirect_on_the_ports_where_the_paths_part():
    records = text_of(dump("esc8000a")).split("\n\n")
    edited = "\n\n".join(record.replace("ReqRedir- CmpltRedir-", "ReqRedir+ CmpltRedir+")
                         if record.startswith(("02:03.0", "02:04.0")) else record for record in records)
    found = pairs("--from", "-", stdin=edited)
    assert found["06:00.0", "07:00.0"]["route"] == "redirected"
    assert found["06:00.0", "07:00.0"]["acs"]["bridges"] == [
        {"bdf": f"0000:02:0{slot}.0", "cap": 0x5F, "ctl": 0x1D, "decisive": True} for slot in (3, 4)]
    assert found["75:00.0", "76:00.0"]["route"] == "direct"
    assert [bridge["decisive"] for bridge in found["06:00.0", "75:00.0"]["acs"]["bridges"]] == [False]


def test_redirecting_root_ports_are_all_named():
    assert {bridge["bdf"] for pair in pairs("--from", dump("x670e")).values()
            for bridge in pair["acs"]["bridges"]} == {"0000:00:01.1", "0000:00:01.3", "0000:00:08.1"}


def test_an_nvswitch_board_has_a_nic_beside_each_gpu():
    found = pairs("--from", dump("dell"), "--with", "nic").values()
    assert {pair["fabric"] for pair in found if pair["b_label"][:3] == pair["a_label"][:3]} == {"nvlink"}
    assert len({label for pair in found if pair["route"] == "direct"
                for label in (pair["a_label"], pair["b_label"]) if label.startswith("GPU")}) == 8


def test_a_dump_without_root_knows_nothing_of_acs():
    [pair] = pairs("00:1f.3", "GPU0", "--from", dump("nonroot")).values()
    assert pair["acs"]["status"] == "unknown" and "sudo lspci" in pair["acs"]["details"]


@pytest.mark.parametrize("name", ["b550", "x570", "x670e"])
def test_lspcis_decoding_and_ours_of_the_same_bytes_agree(name):
    lines = text_of(dump(name)).splitlines(keepends=True)
    decoded = "".join(line for line in lines if not re.match(r"[0-9a-f]{2,3}: ", line))
    raw = "".join(line for line in lines if not line.startswith("\t") or "NUMA" in line)
    assert pairs("--with", "nic,ssd", "--from", "-", stdin=decoded) == pairs(
        "--with", "nic,ssd", "--from", "-", stdin=raw)


def test_an_intel_chipset_port_is_judged_by_its_bytes_and_not_by_lspcis_text():
    whole = text_of(dump("x299sage"))
    for text, status in (whole, "ok"), (re.sub(r"(?m)^[0-9a-f]{2,3}: .*\n", "", whole), "unknown"):
        [pair] = pairs("04:00.0", "GPU0", "--from", "-", stdin=text).values()
        assert pair["acs"]["status"] == status


def test_every_partial_tree_opens():
    real_machine("README.md")
    trees = sorted(MACHINES.glob("sysfs/*"))
    assert trees
    for tree in trees:
        assert all(pair["acs"]["status"] == "unknown" for pair in report("topo", "--from", tree)["pairs"])


@pytest.mark.parametrize("capture", CAPTURES, ids=lambda path: path.name)
@pytest.mark.parametrize("evidence", ["fs.tar.gz", "lspci-root.txt.gz"])
def test_the_kernel_field_is_what_the_kernel_answered(capture, evidence):
    words = {"BUS_ADDR": "direct", "NOT_SUPPORTED": "refused"}
    answers = re.findall(r"^pair 0000:(\S+) 0000:(\S+) (\w+)", text_of(capture / "p2pdma.txt"), re.M)
    assert {key: pair["kernel"] for key, pair in
            pairs("--from", capture / evidence, *AS_BARE_METAL).items()} == {
        (a, b): words[answer] for a, b, answer in answers}


@pytest.mark.parametrize("capture", CAPTURES, ids=lambda path: path.name)
def test_iommu_modes_are_the_domains_that_the_kernel_attached(capture):
    words = {"11": "translated-dma", "3": "translated-dma", "4": "identity", "-1": "none"}
    domains = dict(re.findall(r"^domain (\S+) (\S+)", text_of(capture / "p2pdma.txt"), re.M))
    for pair in pairs("--from", capture / "fs.tar.gz", *AS_BARE_METAL).values():
        assert pair["iommu"]["modes"] == [words[domains[pair[end]]] for end in "ab"]


@pytest.mark.parametrize("evidence", ["fs.tar.gz", "lspci-root.txt.gz", "lspci-user.txt.gz"])
def test_a_guest_is_recognised(evidence):
    path = FIXTURES / "guest/iommu-off" / evidence
    assert "No GPU" in run("p2p", "--from", path).stdout
    output = run("p2p", "--from", path, *STAND_INS).stdout
    assert output.count("Route: unknown, a guest") == 15 and "OK" not in output
