"""Runs check and fix, and gives made-up machines a kernel."""
from support.machine import write_files
from support.program import report, run

EXIT_STATUS = {"ok": 0, "warning": 1, "critical": 2, "unknown": 3}
AMD_CPU = ("AuthenticAMD", 25)


def inputs(*sources):
    return [word for source in sources for word in ("--from", source)]


def check(*arguments, **options):
    """The findings by ID. The status, the exit status and their order must agree."""
    document = report("check", *arguments, status=None, **options)
    run("check", *arguments, status=EXIT_STATUS[document["status"]], **options)
    ranks = [["critical", "warning", "unknown", "info"].index(finding["severity"])
             for finding in document["findings"]]
    assert ranks == sorted(ranks)
    assert document["status"] == ["critical", "warning", "unknown", "ok"][min(ranks, default=3)]
    by_id = {finding["id"]: finding for finding in document["findings"]}
    assert len(by_id) == len(ranks)
    assert all(finding["summary"] and finding["evidence"] and finding["remedy"]
               for finding in by_id.values())
    return by_id


def alarms(findings):
    """The severities above info."""
    return {name: finding["severity"] for name, finding in findings.items()
            if finding["severity"] != "info"}


def said(finding):
    return " ".join([finding["summary"], *finding["evidence"], finding["remedy"]])


def with_kernel(machine, cmdline="ro", release="6.12.0", modules=("nvidia",)):
    write_files(machine.root, {
        "proc/cmdline": cmdline, "proc/sys/kernel/osrelease": release,
        "proc/modules": "\n".join(f"{name} 4096 0 - Live 0x0" for name in modules)})
    return machine


def on_arm(machine):
    write_files(machine.root, {"proc/cpuinfo": "processor\t: 0\nCPU implementer\t: 0x41"})
    return machine
