"""What the program makes of /proc/driver/peerlane/functions, and the records of `log`."""
import pytest

from support.machine import (ACS_ON, Machine, gpu, host_bridge, port, root_port, switch,
                             switched_pair, write_files)
from support.program import pairs, run

PAIR = ("03:00.0", "04:00.0")
FUNCTIONS = """peerlane functions 1
0000:00:00.0 id=8086:09a2 port=integrated acs=none ats=off iommu=identity
0000:00:02.0 id=8086:352a port=root-port acs=005f:0000 ats=off iommu=identity
0000:01:00.0 id=1000:c010 port=upstream-port acs=none ats=off iommu=identity
0000:02:00.0 id=1000:c010 port=downstream-port acs=005f:0000 ats=off iommu=identity
0000:02:01.0 id=1000:c010 port=downstream-port acs=005f:0000 ats=off iommu=identity
0000:03:00.0 id=10de:2331 port=endpoint acs=none ats=off iommu=identity
0000:04:00.0 id=10de:2331 port=endpoint acs=none ats=off iommu=identity
end 7"""


def as_user(root, functions, **options):
    """The pair's machine as a user sees it: 64 bytes of config space, and the module's file."""
    machine = switched_pair(root, **options)
    for function in machine.functions:
        write_files(function.path, {"config": (function.path / "config").read_bytes()[:64]})
    write_files(root, {"proc/driver/peerlane/functions": functions})
    return machine


def test_user_gets_what_root_gets(tmp_path):
    functions = FUNCTIONS.replace("005f:0000", "005f:001d").replace("005f:001d", "005f:0000", 1)
    user = pairs("--from", as_user(tmp_path / "user", functions))
    assert user[PAIR]["route"] == "redirected"
    assert user == pairs("--from", switched_pair(tmp_path / "root", ACS_ON, ACS_ON))


def test_attached_domain_outranks_the_default_one(tmp_path):
    machine = as_user(tmp_path, FUNCTIONS.replace("identity\nend", "blocked\nend"))
    assert pairs("--from", machine)[PAIR]["iommu"]["modes"] == ["identity", "blocked"]


def test_device_that_may_yet_get_a_group_is_unknown(tmp_path):
    functions = FUNCTIONS.replace("identity", "none").replace("none\nend", "unknown\nend")
    machine = as_user(tmp_path, functions, iommu=None)
    assert pairs("--from", machine)[PAIR]["iommu"]["modes"] == ["none", "unknown"]


@pytest.mark.parametrize("gap", ["asleep", "lost", "no-extended-config"])
def test_port_that_the_module_could_not_read(tmp_path, gap):
    functions = FUNCTIONS.replace("downstream-port acs=005f:0000", f"downstream-port acs={gap}", 1)
    acs = pairs("--from", as_user(tmp_path, functions))[PAIR]["acs"]
    assert acs["status"] == "unknown"
    assert [(port["bdf"], port["reason"]) for port in acs["unread"]] == [("0000:02:00.0", gap)]


def test_fields_of_a_later_module_are_passed_over(tmp_path):
    machine = as_user(tmp_path, FUNCTIONS.replace("identity\n", "identity new=field\n"))
    assert pairs("--from", machine)[PAIR]["effective_route"] == "direct"


@pytest.mark.parametrize("old, new", [
    ("functions 1", "functions 2"), ("\nend 7", ""), ("end 7", "end 8"), ("end 7", "end 7\nmore"),
    ("005f:0000", "005f:00"), ("005f:0000", "005f:00000"), ("=identity", "=identity2"),
    ("10de:2331", "10de:2330"), ("0000:02:01.0", "0000:02:00.0"), ("port=endpoint", "port="),
    ("ats=off", "ats=\0"), (FUNCTIONS, ""),
], ids=lambda text: repr(text[:16]))
def test_faulty_file_is_left_out(tmp_path, old, new):
    result = run("p2p", "--from", as_user(tmp_path, FUNCTIONS.replace(old, new)))
    assert "/proc/driver/peerlane/functions" in result.stderr and "left out" in result.stderr
    assert "ACS: UNKNOWN" in result.stdout


def test_module_cannot_hide_a_redirect_that_config_space_shows(tmp_path):
    machine = switched_pair(tmp_path, ACS_ON)
    write_files(tmp_path, {"proc/driver/peerlane/functions": FUNCTIONS})
    assert pairs("--from", machine)[PAIR]["route"] == "redirected"


def cascade(depth):
    below = gpu()
    for _ in range(depth):
        below = switch(port(below, acs=ACS_ON), acs=ACS_ON)
    return root_port(below, acs=ACS_ON)


@pytest.mark.parametrize("depth", [0, 2, 3, 4, 9, 15])
def test_records_fit_the_kernel_log_and_lose_nothing(tmp_path, depth):
    machine = Machine(tmp_path, iommu="DMA").add_root_bus(host_bridge(), cascade(depth),
                                                         cascade(depth))
    first, *rest = run("log", "--dry-run", "--from", machine).stdout.splitlines()
    assert all(len(record) <= 950 for record in [first, *rest])
    assert bool(rest) == (depth > 2) and ". Route: root-complex, " in first
    for record in rest:
        first = first.replace(" (continued below)", ", " + record.split("): ", 1)[1])
    assert first + "\n" == "peerlane: " + run("p2p", "--from", machine).stdout


def test_log_can_be_limited_to_warnings(tmp_path):
    assert run("log", "--dry-run", "--warnings", "--from", switched_pair(tmp_path / "a")).stdout == ""
    assert "ACS: WARNING" in run("log", "--dry-run", "--warnings", "--from",
                                 switched_pair(tmp_path / "b", ACS_ON)).stdout


def test_pairs_wait_for_a_gpu_that_has_neither_group_nor_driver(tmp_path):
    late = gpu(driver=None)
    machine = Machine(tmp_path).add_root_bus(host_bridge(), *map(root_port, [gpu(), gpu(), late]))
    group = (late.path / "iommu_group").resolve()
    for path in late.path / "iommu_group", group / "devices" / late.address, group / "type":
        path.unlink()
    (group / "devices").rmdir()
    group.rmdir()
    result = run("log", "--dry-run", "--from", machine)
    assert len(result.stdout.splitlines()) == 1 and late.address not in result.stdout
    assert f"{late.address} has no IOMMU group yet" in result.stderr
