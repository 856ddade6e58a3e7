"""Puts the fakes of tests/measure in place of the vendors' libraries."""
import os
import signal
import subprocess
import time
from pathlib import Path

from support.program import BUILD, PROGRAM

FAKES = {"libcuda.so.1": BUILD / "tests/measure/libfake-cuda.so",
         "libamdhip64.so.7": BUILD / "tests/measure/libfake-hip.so",
         "libgdrapi.so.2": BUILD / "tests/measure/libfake-gdrcopy.so"}
# As CUDA spells them, and as Peerlane must. No machine has this domain.
GPUS = "7E57:0A:00.0 7E57:0B:00.0"
A, B = GPUS.lower().split()


def fake_gpus(directory, gpus=GPUS, **settings):
    """The environment for a run; fault="drop" becomes FAKE_FAULT=drop."""
    for soname, fake in FAKES.items():
        if not (directory / soname).exists():
            (directory / soname).symlink_to(fake)
    return {"LD_LIBRARY_PATH": str(directory), "FAKE_GPUS": gpus, "OCL_ICD_VENDORS": str(directory),
            "VK_ICD_FILENAMES": str(directory / "none.json"),
            **{"FAKE_" + name.upper(): str(value) for name, value in settings.items()}}


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def interrupt_while_hung(directory, fault, *arguments, **options):
    """Interrupts the program alone, as kill does, and sees that its hung child ends too."""
    file = directory / "pid"
    env = {**os.environ, **fake_gpus(directory, fault=fault, hang_file=file)}
    with subprocess.Popen([PROGRAM, *arguments], env=env, **options,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as program:
        wait_until(lambda: file.exists() and file.read_text())
        child = int(file.read_text())
        assert child != program.pid and is_running(child)
        program.send_signal(signal.SIGINT)
        assert program.wait() == -signal.SIGINT
    wait_until(lambda: not is_running(child))
