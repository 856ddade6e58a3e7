"""The arm64 build, under qemu-user."""
import os
import subprocess
import sys

import pytest
from support.program import BUILD, REPOSITORY

ARM64 = BUILD / "arm64"
# The rest trace or limit the process, load this host's libraries, or measure.
TOPICS = ["check", "check_machines", "compare", "evidence", "export", "fix", "kfd", "module_file",
          "real_machines", "routes", "topo"]


@pytest.fixture(scope="module", autouse=True)
def built():
    subprocess.run([REPOSITORY / "tools/arm64-build", ARM64], check=True, env={**os.environ, "MAKEFLAGS": ""})
    assert "AArch64" in subprocess.check_output(["readelf", "-h", ARM64 / "cli/peerlane"], text=True)


def test_units():
    subprocess.run(["meson", "test", "-C", ARM64, "--no-rebuild", "--print-errorlogs"], check=True)


def test_the_program():
    subprocess.run([sys.executable, "-m", "pytest", *(f"tests/cli/test_{topic}.py" for topic in TOPICS)],
                   cwd=REPOSITORY, check=True,
                   env={**os.environ, "PEERLANE_BUILD": str(ARM64), "PEERLANE_PROGRAM": str(ARM64 / "run")})
