"""list and id with ordinals and MIG instances, which fake vendor libraries supply."""
import pytest

from support.machine import Machine, gpu, host_bridge, root_port
from support.nodes import add_entries
from support.runtimes import Fakes, nvidia, report_live, run_live

FIRST, SECOND = "0000:01:00.0", "0000:02:00.0"


@pytest.fixture
def machine(tmp_path):
    first, second = gpu(), gpu()
    made = Machine(tmp_path / "root").add_root_bus(host_bridge(), root_port(first), root_port(second))
    add_entries(made, second.path, "drm", "card0")
    return made


@pytest.mark.parametrize("name, field, answer, asked", [
    ("card0", "bdf", SECOND, []),
    ("card0", "label", "GPU1", []),
    ("card0", "cuda", "0", ["cuda"]),
    ("cuda:0", "card", "/dev/dri/card0", ["cuda"]),
    ("cuda:0", "nvml", "1", ["cuda", "nvml"]),
])
def test_id_asks_only_the_runtimes_that_it_needs(machine, tmp_path, name, field, answer, asked):
    fakes = Fakes(tmp_path, nvidia(FIRST), nvidia(SECOND))
    env = {**fakes.env, "CUDA_VISIBLE_DEVICES": "1"}
    assert run_live(machine, "id", name, field, env=env).stdout == answer + "\n"
    assert fakes.asked() == asked


def test_a_hidden_gpu_has_no_ordinal(machine, tmp_path):
    env = {**Fakes(tmp_path, nvidia(FIRST), nvidia(SECOND)).env, "CUDA_VISIBLE_DEVICES": "1"}
    assert [device["ordinals"] for device in report_live(machine, "list", env=env)["devices"]] == [
        {"nvml": 0}, {"cuda": 0, "nvml": 1}]
    assert "no cuda ordinal" in run_live(machine, "id", "GPU0", "cuda", env=env, status=69).stderr


def test_mig_instances_are_listed_and_found(machine, tmp_path):
    env = Fakes(tmp_path, nvidia(FIRST), nvidia(SECOND, mig=2, minor=5), runtimes=["nvml"]).env
    uuids = run_live(machine, "id", "GPU1", "partitions", env=env).stdout.split()
    assert len(set(uuids)) == 2 and all(uuid.startswith("MIG-") for uuid in uuids)
    assert [run_live(machine, "id", uuids[1], field, env=env).stdout.strip()
            for field in ("uuid", "bdf", "nvidia")] == [uuids[1], SECOND, "/dev/nvidia5"]
    assert "ambiguous" in run_live(machine, "id", uuids[0][:12], "uuid", env=env, status=69).stderr
    assert uuids[1] in run_live(machine, "list", env=env).stdout


def test_list_explains_only_runtimes_that_have_a_gpu_to_serve(machine, tmp_path):
    fakes = Fakes(tmp_path, nvidia(FIRST), nvidia(SECOND), faults={"cuda": "crash", "hsa": "crash"})
    text = run_live(machine, "list", env=fakes.env).stdout
    assert "\ncuda: " in text and "hsa: " not in text
