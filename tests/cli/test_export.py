import re
import subprocess
import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser

import pytest
from support.machine import ACS_ON, switched_pair, write_files
from support.program import real_machine, report, run
from support.servers import make_server

HOSTILE = 'NVIDIA </script><img src=x onerror="f()">&\\ $(id)'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return make_server(tmp_path_factory.mktemp("export") / "root", acs="one")


@pytest.fixture
def hostile_dump(tmp_path):
    return re.sub(r"(3D controller: ).*", lambda match: match[1] + HOSTILE,
                  switched_pair(tmp_path, ACS_ON).lspci("-vvv"))


def export(name, source, *options, **keywords):
    return run("export", name, "--from", source, *options, **keywords).stdout


def samples(text):
    return dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))


def test_metrics_agree_with_check_and_list(server):
    metrics, gpu = samples(export("prometheus", server)), 'gpu="GPU0",bdf="0000:03:00.0"'
    assert metrics["peerlane_status"] == "1" and metrics["peerlane_gpus"] == "4"
    assert {name for name in metrics if name.startswith("peerlane_finding")} == {
        f'peerlane_finding{{id="{finding["id"]}",severity="{finding["severity"]}"}}'
        for finding in report("check", "--from", server, status=1)["findings"]}
    assert metrics[f'peerlane_gpu_peers{{{gpu},route="redirected"}}'] == "1"
    assert metrics[f"peerlane_gpu_link_bytes_per_second{{{gpu}}}"] == "63015384615"
    [info] = [name for name in metrics if name.startswith(f"peerlane_gpu_info{{{gpu}")]
    names = report("list", "--from", server)["devices"][0]
    for key in "uuid", "card", "render", "nvidia":
        assert f'{key}="{names[key]}"' in info


def test_series_grow_with_gpus_and_not_with_pairs(tmp_path):
    text = export("prometheus", make_server(tmp_path / "root", gpus=64, acs="on", iommu="DMA"))
    assert 64 * 8 < len(samples(text)) == len(re.findall(r"(?m)^peerlane", text)) < 64 * 20


def test_labels_are_valid_for_kubernetes(hostile_dump):
    labels = dict(line.split("=") for line in export("nfd", "-", stdin=hostile_dump).splitlines())
    assert labels["feature.node.kubernetes.io/peerlane.worst-route"] == "redirected"
    for key, value in labels.items():
        for text in key.split("/")[1], value:
            assert re.fullmatch(r"[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?", text)


def test_gres_is_in_pci_order_with_each_gpus_own_file(server):
    assert export("gres", server).splitlines() == [
        "Name=gpu File=/dev/nvidia3 Cores=0-31 Links=-1,0,0,0",
        "Name=gpu File=/dev/nvidia2 Cores=0-31 Links=0,-1,0,0",
        "Name=gpu File=/dev/nvidia1 Cores=32-63 Links=0,0,-1,1",
        "Name=gpu File=/dev/nvidia0 Cores=32-63 Links=0,0,1,-1"]


def test_gres_numbers_cores_as_hwloc_does_when_sockets_take_turns(tmp_path):
    root = tmp_path / "root"
    switched_pair(root)
    for cpu in range(8):
        socket_cpus = "1,3,5,7" if cpu % 2 else "0,2,4,6"
        write_files(root / f"sys/devices/system/cpu/cpu{cpu}/topology", {
            "physical_package_id": cpu % 2, "core_id": cpu % 4, "core_siblings_list": socket_cpus,
            "core_siblings": "aa" if cpu % 2 else "55", "thread_siblings": f"{0x11 << cpu % 4:x}"})
    write_files(root, {"sys/devices/system/cpu/online": "0-7", "sys/devices/system/node/node0/cpumap": "ff"})
    for minor, address in enumerate(["0000:03:00.0", "0000:04:00.0"]):
        write_files(root, {f"proc/driver/nvidia/gpus/{address}/information": f"Device Minor: \t {minor}",
                           f"sys/bus/pci/devices/{address}/local_cpulist": "1,3,5,7"})
    cores = subprocess.check_output(["hwloc-calc", "-i", root, "--intersect", "core", "0xaa"], text=True)
    assert cores.strip() == "2,3" and "Cores=2-3 " in export("gres", root)


def test_nccl_xml_has_the_shape_and_words_of_nccls_own(server):
    text = export("nccl-xml", server)
    system = ElementTree.fromstring(text)
    assert text.startswith('<system version="1">')
    assert [(cpu.get("numaid"), cpu.get("affinity")) for cpu in system] == [
        (str(node), (server / f"sys/devices/system/node/node{node}/cpumap").read_text().strip())
        for node in range(2)]
    assert [(node.get("busid")[5:], node.get("class")) for node in system[0].iter("pci")] == [
        ("01:00.0", "0x060400"), ("03:00.0", "0x030200"), ("04:00.0", "0x030200"),
        ("05:00.0", "0x020700"), ("09:00.0", "0x020700")]
    sample = ElementTree.parse(real_machine("nccl-xml/dump-h800.xml")).getroot()
    assert set(system[0].attrib) == set(sample[0].attrib) - {"host_hash"}
    assert list(system[0][0][0].attrib) == list(sample[0][0][0].attrib)
    assert system[0][0].get("link_speed") == sample[0][0].get("link_speed")


@pytest.mark.parametrize("name, flags, lack", [("gres", "-vvv", "device file"), ("nccl-xml", "-nn", "bridges")])
def test_a_refusal_names_the_lack_and_keeps_the_old_file(tmp_path, name, flags, lack):
    (tmp_path / "old").write_text("whole")
    result = run("export", name, "--from", "-", "-o", tmp_path / "old", status=65,
                 stdin=switched_pair(tmp_path / "root").lspci(flags))
    assert lack in result.stderr and (tmp_path / "old").read_text() == "whole"
    assert {path.name for path in tmp_path.iterdir()} == {"old", "root"}


def test_nccl_xml_refuses_a_guests_invented_tree(tmp_path):
    machine = switched_pair(tmp_path, flags="hypervisor")
    assert "guest" in run("export", "nccl-xml", "--from", machine, status=65).stderr
    assert "0000:04:00.0" in export("nccl-xml", machine, "--assume", "bare-metal")


def test_input_text_stays_text(hostile_dump):
    assert HOSTILE in "".join(ElementTree.fromstring(export("svg", "-", stdin=hostile_dump)).itertext())
    escaped = HOSTILE.replace("\\", "\\\\").replace('"', '\\"')
    assert f'name="{escaped}"' in export("prometheus", "-", stdin=hostile_dump)

    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(export("html", "-", stdin=hostile_dump))
    assert tags.count("script") == 2 and "img" not in tags


def test_the_picture_says_in_words_what_its_colours_mean(server):
    words = [node.text for node in ElementTree.fromstring(export("svg", server)).iter() if node.text]
    assert {"GPU3", "NIC3", "02:00.0 redirects", "Gen5 x16", "IOMMU identity", "CPU node 1"} <= set(words)


@pytest.mark.parametrize("name", ["prometheus", "nfd", "svg", "html"])
def test_a_machine_without_gpus_is_an_answer(name):
    assert export(name, "-", stdin="00:00.0 Host bridge: Intel Corporation Device 09a2\n")


def test_an_unknown_format_lists_the_known_ones():
    assert "nccl-xml" in run("export", "png", status=64).stderr
