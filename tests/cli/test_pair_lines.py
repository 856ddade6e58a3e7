"""Pair lines in a log as evidence."""
import itertools
import re

import pytest

from support.machine import (ACS_CLEAR, ACS_ON, Machine, gpu, host_bridge, port, root_port, switch,
                             switched_pair)
from support.program import pairs, report, run

PAIR = ("03:00.0", "04:00.0")
PROTOTYPE = ("[  812.5] nvidia-uvm: uvm_gpu.c:2650 report[pid:77] P2P platform routing check for "
             "ID 1: GPU-0a (A) (0000:04:00.0) <-> ID 2: GPU-1b (0000:03:00.0): ACS: {}. "
             "IOMMU Modes: {}.\n")
PROTOTYPE_OK = "OK, P2P Request/Completion Redirect not detected"
PROTOTYPE_WARNING = "WARNING, P2P Request/Completion Redirect enabled on PCIe bridge 0000:02:01.0"


def log_of(machine, prefix="[   12.500000] "):
    records = run("log", "--dry-run", "--from", machine).stdout
    return "".join(prefix + record for record in records.splitlines(keepends=True))


def from_log(log, *others):
    return pairs("--from", "-", *(word for path in others for word in ("--from", path)), stdin=log)


def verdict(pair):
    return (pair["acs"]["status"], pair["acs"]["bridges"], pair["iommu"], pair["route"],
            pair["effective_route"])


def logged_at(pair):
    mark = re.search(r" \(as logged(?: at (.*))?\)$", pair["reason"])
    assert pair["logged_at"] == (mark and (mark[1] or ""))
    return pair["logged_at"]


def lspci_of(machine, *flags):
    path = machine.root / "lspci.txt"
    path.write_text(machine.lspci("-nnD", *flags))
    return path


@pytest.mark.parametrize("iommu", ["identity", "DMA", None])
def test_log_alone_gives_its_pairs_word_for_word(tmp_path, iommu):
    def ports(*settings):
        return switch(*(port(gpu(), acs=acs) for acs in settings))

    machine = Machine(tmp_path, iommu=iommu).add_root_bus(
        host_bridge(), root_port(ports(ACS_CLEAR, ACS_ON, ACS_ON, (0x5F, 0x08)), acs=ACS_ON),
        root_port(ports(ACS_CLEAR, ACS_CLEAR, (0x7F, 0x20))), root_port(gpu()))
    truth, logged = pairs("--from", machine), from_log(log_of(machine))
    assert len(truth) == 28 and list(logged) == list(truth)
    for ends, pair in truth.items():
        assert verdict(logged[ends]) == verdict(pair)
        assert (logged_at(pair), logged_at(logged[ends])) == (None, "12.500000 s")
        for seen, real in zip(logged[ends]["directions"], pair["directions"]):
            assert seen["route"] in (real["route"], "unknown")
    printed = run("p2p", "--from", "-", stdin=log_of(machine)).stdout
    assert printed[printed.index("P2P platform"):] == run("p2p", "--from", machine).stdout.replace(
        ".\n", " (as logged at 12.500000 s).\n")


def test_line_that_took_several_records(tmp_path):
    def cascade():
        below = gpu()
        for _ in range(12):
            below = switch(port(below, acs=ACS_ON), acs=ACS_ON)
        return root_port(below, acs=ACS_ON)

    machine = Machine(tmp_path).add_root_bus(host_bridge(), cascade(), cascade())
    log = log_of(machine)
    [truth], [logged] = pairs("--from", machine).values(), from_log(log).values()
    assert log.count("\n") == 3 and verdict(logged) == verdict(truth)


@pytest.mark.parametrize("prefix, time", [
    ("", ""), ("<4>[    3.25] ", "3.25 s"), ("4,812,3250000,-;", "3.250000 s"),
    ("[Fri Mar  6 10:02:03 2026] ", "Fri Mar  6 10:02:03 2026"),
    ("Mar 06 10:02:03 node7 kernel: ", "Mar 06 10:02:03"),
    ("2026-03-06T10:02:03+01:00 node7 kernel: [ 3.25] ", "2026-03-06T10:02:03+01:00"),
])
def test_time_is_taken_from_any_usual_prefix(tmp_path, prefix, time):
    assert logged_at(from_log(log_of(switched_pair(tmp_path), prefix))[PAIR]) == time


def test_log_fills_the_gaps_of_a_dump_without_registers(tmp_path):
    for index, (first, second) in enumerate(itertools.product([ACS_CLEAR, ACS_ON], repeat=2)):
        machine = switched_pair(tmp_path / str(index), first, second)
        dump = lspci_of(machine, "-x")
        assert pairs("--from", dump)[PAIR]["acs"]["status"] == "unknown"
        joined = from_log(log_of(machine), dump)[PAIR]
        assert verdict(joined) == verdict(pairs("--from", machine)[PAIR])
        assert logged_at(joined) and joined["distance"] == "PIX"


@pytest.mark.parametrize("then, now", [(ACS_ON, ACS_CLEAR), (ACS_CLEAR, ACS_ON)])
def test_registers_outrank_the_log(tmp_path, then, now):
    log = log_of(switched_pair(tmp_path / "then", then, then, iommu="DMA"))
    machine = switched_pair(tmp_path / "now", now, now)
    assert from_log(log, machine.root) == pairs("--from", machine)


def test_one_register_that_contradicts_a_line_voids_it(tmp_path):
    log = log_of(switched_pair(tmp_path / "then"))
    machine = switched_pair(tmp_path / "now", (0x7F, 0x20))
    config = machine.root / "sys/bus/pci/devices/0000:02:01.0/config"
    config.write_bytes(config.read_bytes()[:64])
    pair = from_log(log, machine.root)[PAIR]
    assert (pair["acs"]["status"], pair["route"]) == ("unknown", "unknown")


def test_gpu_that_has_left_stays_gone(tmp_path):
    log = log_of(switched_pair(tmp_path / "then"))
    machine = Machine(tmp_path / "now").add_root_bus(host_bridge(), root_port(switch(port(gpu()))))
    assert from_log(log, machine.root) == {}


def test_latest_line_of_the_latest_boot_counts(tmp_path):
    clear, on = log_of(switched_pair(tmp_path / "a")), log_of(switched_pair(tmp_path / "b", ACS_ON))
    assert from_log(clear + on)[PAIR]["route"] == "redirected"
    assert from_log(on + clear)[PAIR]["route"] == "direct"
    for start in "[    0.000000] Linux version 6.12.0 (a@b)\n", "-- Boot 1f0c --\n":
        result = run("p2p", "--from", "-", stdin=clear + start)
        assert "earlier boot" in result.stderr and "routing check" not in result.stdout


def test_snapshot_of_a_log_gives_the_same_pairs(tmp_path):
    log = log_of(switched_pair(tmp_path / "root", ACS_ON), "Mar 06 10:02:03 node7 kernel: ")
    run("snapshot", "--from", "-", "-o", tmp_path / "snapshot.tar.gz", stdin=log)
    assert pairs("--from", tmp_path / "snapshot.tar.gz") == from_log(log) != {}


def test_guest_stays_a_guest(tmp_path):
    log = log_of(switched_pair(tmp_path, flags="hypervisor"))
    document = report("p2p", "--from", "-", stdin=log)
    assert document["guest"] and document["pairs"][0]["iommu"]["status"] == "unknown"


def test_prototype_ok_proves_nothing():
    pair = from_log(PROTOTYPE.format(PROTOTYPE_OK, "OK, identity/identity"))[PAIR]
    assert {pair["acs"]["status"], pair["iommu"]["status"], pair["route"]} == {"unknown"}


def test_prototype_warnings_count():
    modes = "WARNING, translated-dma/identity"
    with_words = PROTOTYPE.format(PROTOTYPE_WARNING + " (ACSCap=0x15f ACSCtl=0x1d); it may", modes)
    without = PROTOTYPE.format(PROTOTYPE_WARNING, modes + "; translation is active")
    pair = from_log(with_words + without)[PAIR]
    assert [(bridge["bdf"], bridge["cap"], bridge["ctl"]) for bridge in pair["acs"]["bridges"]] == [
        ("0000:02:01.0", 0x5F, 0x1D)]
    assert pair["iommu"]["modes"] == ["identity", "translated-dma"]
    assert (pair["route"], logged_at(pair)) == ("unknown", "812.5 s")
    acs = from_log(without)[PAIR]["acs"]
    assert acs["status"] == "warning" and "0000:02:01.0" in acs["details"]


def test_line_that_is_cut_off_is_never_better_than_the_whole(tmp_path):
    line = log_of(switched_pair(tmp_path, iommu="DMA")).rstrip()
    start = line.index("ACS: ") + len("ACS: ")
    for end in [match.end() for match in re.finditer(r"\W", line[:-1]) if match.end() > start]:
        pair = from_log(line[:end])[PAIR]
        assert pair["iommu"]["status"] != "ok" and pair["effective_route"] != "direct", line[:end]


def test_check_reports_what_a_log_shows(tmp_path):
    log = log_of(switched_pair(tmp_path / "on", ACS_ON, ACS_ON))
    findings = report("check", "--from", "-", stdin=log, status=1)["findings"]
    [evidence] = [finding["evidence"] for finding in findings if finding["id"] == "acs-redirect"]
    assert evidence[0].startswith("0000:02:00.0 above GPU0")
    assert evidence[1].startswith("0000:02:01.0 above GPU1")
    assert "as of when they were logged" in run("check", "--from", "-", stdin=log, status=1).stdout


def test_too_many_gpus_are_refused():
    log = "".join(PROTOTYPE.format(PROTOTYPE_OK, "OK, none/none").replace("0000:04", f"{n:04x}:05")
                  for n in range(300))
    assert "limit of 256 GPUs" in run("p2p", "--from", "-", stdin=log, status=65).stderr
