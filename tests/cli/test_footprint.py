"""What the program touches, seen through strace."""
import re
import subprocess

import pytest
from support.program import PROGRAM, REPOSITORY

REPORTS = [["p2p"], ["topo", "--tree"]]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("footprint") / "root"
    subprocess.run([REPOSITORY / "tools/make-big-sysfs", root], check=True)
    return root


def trace(tmp_path, *arguments):
    result = subprocess.run(["strace", "-fy", "-o", tmp_path / "trace", PROGRAM, *arguments],
                            capture_output=True)
    assert result.returncode <= 3, result.stderr
    return (tmp_path / "trace").read_text()


def test_config_space_is_read_only_on_the_paths_and_by_the_word(server, tmp_path):
    reads = re.findall(r"read\w*\(\d+<\S+/([0-9a-f:.]+)/config>.* = (\d+)$",
                       trace(tmp_path, "p2p", "--from", server), re.M)
    gpus, ports, switches, root_ports = 8, 8, 4, 4
    assert len({address for address, _ in reads}) == gpus + ports + switches + root_ports
    assert sum(int(size) for _, size in reads) <= 24 * 64


def test_virtual_functions_are_not_opened(server, tmp_path):
    virtual = {path.parent.name for path in server.glob("sys/bus/pci/devices/*/physfn")}
    opened = set(re.findall(r"([0-9a-f:.]{12})/\w+\"", trace(tmp_path, "p2p", "--from", server)))
    assert virtual and opened and not virtual & opened


@pytest.mark.parametrize("command", REPORTS, ids=" ".join)
def test_a_report_writes_nothing(command, tmp_path):
    calls = trace(tmp_path, *command, "--no-runtimes")
    assert "openat(" in calls
    assert not re.findall(r".*(?:O_WRONLY|O_RDWR|O_CREAT|\b(?:mkdir|unlink|rename|socket)\w*\().*", calls)


@pytest.mark.parametrize("command", REPORTS, ids=" ".join)
def test_an_input_is_read_and_nothing_of_the_host(command, server, tmp_path):
    calls = trace(tmp_path, *command, "--from", server)
    assert str(server) in calls
    assert not re.findall(r".*[\"<]/(?:sys|proc|dev)/(?!null).*", calls)
