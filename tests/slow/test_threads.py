"""Threads under ThreadSanitizer, which exits 66 on a race."""
import json
import subprocess

import pytest
from support import samples, sanitized
from support.machine import ACS_ON, switched_pair


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    root = tmp_path_factory.mktemp("inputs")
    samples.snapshot_members(samples.full_machine(root / "tree"), root / "snapshot")
    (root / "report").write_text(samples.texts(switched_pair(root / "pair", ACS_ON))["report"])
    return [root / name for name in ("tree", "snapshot", "report")]


def run(*command):
    # Older ThreadSanitizers cannot cope with the address randomisation of newer kernels.
    fixed = ["setarch", "-R"] if not subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode else []
    return subprocess.run([*fixed, *command], capture_output=True, text=True, timeout=120)


def test_threads_share_one_system(inputs):
    program = sanitized.link("thread", "threads", source="threads.c")
    for path in inputs:
        result = run(program, path)
        assert result.returncode == 0, result.stderr


def test_fleet(inputs):
    result = run(sanitized.link("thread", "peerlane", with_cli=True), "fleet", "--json", *inputs * 4)
    assert result.returncode <= 3 and "ThreadSanitizer" not in result.stderr, result.stderr
    assert json.loads(result.stdout)["groups"]
