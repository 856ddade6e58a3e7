"""Runs a script under a real kernel in QEMU."""
import subprocess

from support.program import PROGRAM, REPOSITORY

# QEMU has no GPU, so its two display adapters stand in.
STAND_INS = ["--assume", "gpu=1234:1111", "--assume", "gpu=1af4:1050"]
AS_BARE_METAL = [*STAND_INS, "--assume", "bare-metal"]


def run_in_guest(script, out, *options):
    """The script finds peerlane on its path, and what it writes to /out appears in `out`."""
    result = subprocess.run([REPOSITORY / "tools/guest-run", "-p", PROGRAM, "-o", out, "-T", "500",
                             *map(str, options), "-"],
                            input="set -e\n" + script, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
