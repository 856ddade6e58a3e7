# SPDX-License-Identifier: MIT OR GPL-2.0
"""A plugin for sos report. To turn it on, link it into the sos.report.plugins package."""
import os
import shlex

from sos.report.plugins import (  # type: ignore[import]
    DebianPlugin, IndependentPlugin, Plugin, RedHatPlugin)

# The installation writes the program's directory here.
PROGRAM = "@bindir@/peerlane"


# sos 4.0 passes over a plugin that does not name the distribution.
class Peerlane(Plugin, IndependentPlugin, DebianPlugin, RedHatPlugin):  # type: ignore[misc]
    """Collects a snapshot, which peerlane --from finds in the report, and what it says."""

    short_desc = "GPU inventory and PCIe peer routing"
    plugin_name = "peerlane"
    profiles = ("hardware",)
    files = (PROGRAM,)
    kernel_mods = ("peerlane",)

    def setup(self) -> None:
        program = shlex.quote(PROGRAM)
        snapshot = os.path.join(self.get_cmd_output_path(), "snapshot.tar.gz")
        reports = {
            "snapshot.txt": f"snapshot -o {shlex.quote(snapshot)}",
            "check.txt": "check",
            "check.json": "check --json",
            "p2p.txt": "p2p",
            "tree.txt": "topo --tree",
            "list.txt": "list",
        }
        for name, arguments in reports.items():
            self.add_cmd_output(f"{program} {arguments}", suggest_filename=name)
        self.add_copy_spec("/proc/driver/peerlane")
