"""What must hold on any machine, tried on seeded random ones."""
import ctypes
import itertools
import os
import random
import re
import subprocess

import pytest
from support.machine import (ACS_CLEAR, ACS_ON, Function, Machine, gpu, host_bridge, nic, port,
                             root_port, switch)
from support.program import BUILD, PROGRAM, pairs

SEEDS = range(int(os.environ.get("PEERLANE_SEEDS", 8)))
ACS_STATES = [None, ACS_CLEAR, ACS_CLEAR, ACS_ON, (0x7F, 0x04), (0x7F, 0x08), (0x7F, 0x20)]


def random_branch(chance, depth):
    if depth and chance.random() < 0.7:
        return switch(*(port(random_branch(chance, depth - 1), acs=chance.choice(ACS_STATES))
                        for _ in range(chance.randint(1, 3))))
    return gpu(iommu=chance.choice([None, None, "DMA", "unknown"]),
               link=(chance.randint(1, 5), chance.choice([4, 16])))


def random_machine(root, seed, *extra):
    chance = random.Random(seed)
    machine = Machine(root, iommu=chance.choice(["identity", "identity", "DMA-FQ", None]))
    for node in range(2):
        machine.add_root_bus(host_bridge(), *(
            root_port(random_branch(chance, 2 - node), acs=chance.choice(ACS_STATES))
            for _ in range(chance.randint(1, 2))), *(extra if node else ()), numa=node)
    return machine


def reassurances(found):
    """Everything in an answer that tells its reader that all is well."""
    return {(key, field) for key, pair in found.items() for field, good in {
        "acs": pair["acs"]["status"] == "ok", "iommu": pair["iommu"]["status"] == "ok",
        **{name: pair[name] == "direct" for name in ("route", "effective_route", "kernel")},
        **{index: entry["route"] == "direct" for index, entry in enumerate(pair["directions"])},
    }.items() if good}


def alarms(found):
    return {(key, field) for key, pair in found.items() for field, bad in {
        "acs": pair["acs"]["status"] == "warning", "iommu": pair["iommu"]["status"] == "warning",
        "route": pair["route"] == "redirected", "far": pair["route"] == "root-complex",
    }.items() if bad}


def assert_no_bolder(partial, whole, what):
    assert reassurances(partial) <= reassurances(whole), what
    assert alarms(partial) <= alarms(whole), what


@pytest.mark.parametrize("seed", SEEDS)
def test_each_pair_appears_once(tmp_path, seed):
    machine = random_machine(tmp_path, seed)
    addresses = sorted(function.address for function in machine.functions if function.driver == "nvidia")
    lines = subprocess.check_output([PROGRAM, "p2p", "--from", tmp_path], text=True).splitlines()
    assert [tuple(re.findall(r"GPU\d+ \((\S+)\)", line)) for line in lines] == list(
        itertools.combinations(addresses, 2))


@pytest.mark.parametrize("seed", SEEDS)
def test_swapping_the_devices_mirrors_the_answer(tmp_path, seed):
    random_machine(tmp_path, seed)
    subprocess.run([BUILD / "tests/mirror", tmp_path], check=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_unrelated_device_changes_nothing(tmp_path, seed):
    unrelated = [root_port(nic(acs=ACS_ON, link=(1, 1), iommu="DMA"), acs=ACS_ON),
                 root_port(Function((0x1A03, 0x2000), 0x030000), acs=ACS_ON)]
    assert pairs("--from", random_machine(tmp_path / "more", seed, *unrelated)) == pairs(
        "--from", random_machine(tmp_path / "plain", seed))


def paths_to_try(root, seed):
    """All of the few that sum up the machine, and a sample of the rest."""
    paths = sorted(root.rglob("*"))
    near_top = [path for path in paths if len(path.relative_to(root).parts) <= 3]
    telling = [path for path in paths if path.name in ("config", "iommu_group", "type", "uevent")]
    chance = random.Random(seed)
    return near_top + chance.sample(telling, min(40, len(telling))) + chance.sample(paths, 40)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_missing_file_never_makes_the_answer_bolder(tmp_path, seed):
    root = tmp_path / "root"
    whole = pairs("--from", random_machine(root, seed))
    for path in paths_to_try(root, seed):
        path.rename(tmp_path / "aside")
        assert_no_bolder(pairs("--from", root), whole, path)
        (tmp_path / "aside").rename(path)


def without_override():
    """Root reads anything, unless it gives up that right before it runs the program."""
    drop_bounding_capability, dac_override, dac_read_search = 24, 1, 2
    for capability in dac_override, dac_read_search:
        ctypes.CDLL(None).prctl(drop_bounding_capability, capability)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_unreadable_file_never_makes_the_answer_bolder(tmp_path, seed):
    whole = pairs("--from", random_machine(tmp_path, seed))
    changed = 0
    for path in paths_to_try(tmp_path, seed):
        if not path.is_symlink():
            mode = path.stat().st_mode
            path.chmod(0)
            partial = pairs("--from", tmp_path, preexec_fn=without_override)
            path.chmod(mode)
            assert_no_bolder(partial, whole, path)
            changed += partial != whole
    assert changed


@pytest.mark.parametrize("seed", SEEDS)
def test_leaving_a_source_out_never_makes_the_answer_bolder(tmp_path, seed):
    machine = random_machine(tmp_path / "root", seed)
    (tmp_path / "dump").write_text(machine.lspci("-nnvvv"))
    for function in machine.functions:
        os.truncate(function.path / "config", 64)
    whole = pairs("--from", machine, "--from", tmp_path / "dump")
    assert whole == pairs("--from", tmp_path / "dump", "--from", machine)
    for source in machine, tmp_path / "dump":
        assert_no_bolder(pairs("--from", source), whole, source)


@pytest.mark.parametrize("flags", ["-nnvvv", "-xxxx"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_cut_or_filtered_dump_never_makes_the_answer_bolder(tmp_path, seed, flags):
    text, chance = random_machine(tmp_path, seed).lspci(flags), random.Random(seed)
    options = ("--assume", "iommu=none", "--from", "-")
    whole, records = pairs(*options, stdin=text), text.split("\n\n")
    for end in chance.sample(range(400, len(text)), 15):
        assert_no_bolder(pairs(*options, stdin=text[:end]), whole, end)
    for index in chance.sample(range(len(records)), min(15, len(records))):
        shorter = "\n\n".join(records[:index] + records[index + 1:])
        assert_no_bolder(pairs(*options, stdin=shorter), whole, records[index][:20])
    for pattern in r"Bus:", r"Bus:|ACSCtl", r"Bus:|Capabilities", r"Bus:|Lnk|Status|Express":
        kept = re.findall(rf"^(?:\S+\.\d .*|.*(?:{pattern}).*)\n", text, re.M)
        assert_no_bolder(pairs(*options, stdin="".join(kept)), whole, pattern)
