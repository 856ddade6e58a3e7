"""Verdicts under a real kernel follow its boot options and setpci."""
import json

import pytest
from support.guest import AS_BARE_METAL, STAND_INS, run_in_guest

P2P = "peerlane p2p --json " + " ".join(AS_BARE_METAL)
SCRIPT = f"""
lspci -xxxx >/out/before
{P2P} >/out/root
su user -c '{P2P}' >/out/user
peerlane p2p --json {" ".join(STAND_INS)} >/out/guest
lspci -xxxx >/out/after
setpci -s 82:00.0 ECAP_ACS+6.w=0:c
setpci -s 82:01.0 ECAP_ACS+6.w=0:c
{P2P} >/out/cleared
setpci -s 82:01.0 ECAP_ACS+6.w=8:c
{P2P} >/out/completions
"""


@pytest.mark.parametrize("options, mode, route", [
    (["-i", "intel"], "translated-dma", "redirected"),
    (["-i", "intel", "-a", "iommu=pt"], "identity", "redirected"),
    (["-i", "intel", "-k", "6.12", "-a", "iommu=pt pci=disable_acs_redir=0000:82:00.0;0000:82:01.0"],
     "identity", "direct"),
    (["-i", "amd"], "translated-dma", "redirected"),
    (["-i", "amd", "-a", "iommu=pt"], "identity", "redirected"),
    (["-i", "none"], "none", "direct"),
], ids=["intel", "intel-pt", "intel-pt-cleared", "amd", "amd-pt", "none"])
def test_the_verdict_follows_the_machine(tmp_path, options, mode, route):
    run_in_guest(SCRIPT, tmp_path, *options)

    def pairs(name):
        return json.loads((tmp_path / name).read_text())["pairs"]

    def switched(name):
        [pair] = [pair for pair in pairs(name) if (pair["a"], pair["b"]) == ("0000:83:00.0", "0000:84:00.0")]
        return pair

    assert len(pairs("root")) == len(pairs("user")) == 15
    assert (switched("root")["route"], switched("root")["iommu"]["modes"]) == (route, [mode, mode])
    assert (tmp_path / "before").read_text() == (tmp_path / "after").read_text()

    cleared = switched("cleared")
    assert (cleared["acs"]["status"], cleared["route"], cleared["kernel"]) == ("ok", "direct", "direct")
    assert cleared["effective_route"] == ("redirected" if mode == "translated-dma" else "direct")
    assert [entry["route"] for entry in switched("completions")["directions"]] == [
        "direct", "redirected", "direct", "direct"]

    user = switched("user")
    assert {pair["acs"]["status"] for pair in pairs("user")} == {"unknown"}
    assert (user["route"], user["iommu"]["modes"]) == ("unknown", [mode, mode])
    assert "sudo peerlane" in user["acs"]["details"] and user["link"] == switched("root")["link"]
    assert any(entry["redirected_at_boot"] for entry in user["acs"]["unread"]) == (route == "redirected")

    assert {pair["route"] for pair in pairs("guest")} == {"unknown"}
    assert "ok" not in {pair[part]["status"] for pair in pairs("guest") for part in ("acs", "iommu")}


@pytest.mark.parametrize("topology", ["server", "big:8x8"])
def test_check_reads_little_config_space_and_writes_none(tmp_path, topology):
    run_in_guest(f"""
        cd /sys/kernel/debug/tracing
        count() {{
            name=$1; shift
            printf 'p:reads pci_read\\np:writes pci_write\\n' >kprobe_events
            echo 1 >events/kprobes/enable
            "$@" >/dev/null || true
            echo 0 >events/kprobes/enable
            awk '{{ print $1, $2 }}' kprobe_profile >/out/$name
        }}
        count check peerlane check --no-runtimes {" ".join(AS_BARE_METAL)}
        count lspci lspci -vvv
        count setpci setpci -s 00:00.0 COMMAND=0:0
        echo functions $(lspci | wc -l) >>/out/check
        """, tmp_path, "-t", topology)
    check, lspci, setpci = ({key: int(value) for key, value in map(str.split, (tmp_path / name).open())}
                            for name in ("check", "lspci", "setpci"))
    print(f"\n{topology}: check {check}, lspci -vvv {lspci}")
    assert 0 < check["reads"] < lspci["reads"] / 2
    assert (check["writes"], setpci["writes"]) == (0, 1)
