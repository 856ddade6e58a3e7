"""tools/hardware-check notices when a vendor's tool disagrees. A tree stands in for the host."""
import os
import subprocess

import pytest
from support import evidence
from support.machine import switched_pair
from support.nodes import add_nvidia
from support.program import PROGRAM, REPOSITORY


def differences(directory, distance, uuids):
    machine = switched_pair(directory / "tree")
    for index, (gpu, uuid) in enumerate(zip(evidence.GPUS, evidence.UUIDS)):
        add_nvidia(machine.root, gpu, 1 - index, uuid)
    rows = "".join(f"0000{gpu}, {uuid}, [N/A], 9.0\n" for gpu, uuid in zip(evidence.GPUS, uuids))
    scripts = {
        "peerlane": f'case "$*" in *--from*) exec {PROGRAM} "$@";; esac; exec {PROGRAM} "$@" --from {machine}',
        "lspci": f"cat <<'END'\n{machine.lspci('-nnDvvv')}END",
        "nvidia-smi": f'case "$*" in --query*) printf "{rows}";; -q) echo "{evidence.query()}";;\n'
                      f'"topo -m") echo "{evidence.topo(distance)}";; *) exit 1;; esac',
        "lscpu": "exit 1", "clinfo": "exit 1"}
    for name, text in scripts.items():
        (directory / name).write_text(f"#!/bin/sh\n{text}\n")
        (directory / name).chmod(0o755)
    subprocess.run([REPOSITORY / "tools/hardware-check", "--no-measure", "--program", "peerlane", directory / "out"],
                   env={**os.environ, "PATH": f"{directory}:{os.environ['PATH']}"}, capture_output=True)
    assert (directory / "out/snapshot.tar.gz").exists()
    lines = (directory / "out/differences.txt").read_text().splitlines()
    # With no runtime to ask, these two are unknown.
    return {line.split(" of ")[0] for line in lines if " of " in line} - {"NVML index", "compute capability"}


@pytest.mark.parametrize("distance, uuids, expected", [
    ("PIX", evidence.UUIDS, set()), ("SYS", evidence.UUIDS[::-1], {"distance", "UUID"})])
def test_differences_are_listed(tmp_path, distance, uuids, expected):
    assert differences(tmp_path, distance, uuids) == expected
