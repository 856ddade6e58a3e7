"""The installed product, used from outside the checkout with no environment."""
import json
import os
import re
import subprocess

import pytest
from support.machine import switched_pair
from support.program import BUILD, FIXTURES, REPOSITORY, make, real_machine, run
from support.runtimes import SONAMES, Fakes, nvidia

HEADER = (REPOSITORY / "include/peerlane.h").read_text()
CALLS = set(re.findall(r"\b(peerlane_\w+)\(", re.sub(r"(?s)/\*.*?\*/|typedef[^;]*;", "", HEADER)))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    make("install", f"PREFIX={prefix}")
    return prefix


def output(*command, **options):
    return subprocess.check_output(command, text=True, cwd="/", **options)


def test_the_program_needs_no_environment(prefix, tmp_path):
    program = prefix / "bin/peerlane"
    assert "Route: direct" in output(program, "p2p", "--from", switched_pair(tmp_path).root, env={})
    lines = output(program, "p2p", "--from", real_machine("lspci/esc8000a*"), env={}).splitlines()
    assert len(set(lines)) == len(lines) == 28


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_a_program_builds_from_pkg_config(prefix, tmp_path, static):
    flags = output("pkg-config", "--cflags", "--libs", *["--static"] * static, "peerlane",
                   env={**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).split()
    libraries = [f"{prefix}/lib/libpeerlane.a"] if static else [f"-Wl,-rpath,{prefix}/lib"]
    output("cc", "-std=c11", "-pedantic-errors", REPOSITORY / "examples/routes.c", *libraries, *flags,
           "-o", tmp_path / "routes")
    assert output(tmp_path / "routes", switched_pair(tmp_path / "root").root, env={}) == "GPU0 GPU1 PIX direct\n"


@pytest.mark.parametrize("library, flag", [("libpeerlane.so", "-D"), ("libpeerlane.a", "-g")])
def test_a_library_exports_the_header_and_nothing_else(prefix, library, flag):
    symbols = output("nm", flag, "--defined-only", prefix / "lib" / library)
    assert set(re.findall(r" [B-Z] (\w+)", symbols)) == CALLS


def test_every_call_and_command_has_a_manual_page(prefix):
    commands = re.findall(r"^  ([a-z0-9]+) ", output(prefix / "bin/peerlane", "--help"), re.M)
    assert "p2p" in commands
    pages = {path.stem for path in prefix.glob("share/man/man*/*")}
    assert not {*CALLS, *(f"peerlane-{command}" for command in commands)} - pages


def test_manual_pages_render_and_refer_to_pages_that_exist(prefix):
    pages = [path for path in prefix.glob("share/man/man*/*") if not path.is_symlink()]
    names = {path.name for path in prefix.glob("share/man/man*/*")}
    assert pages
    for page in pages:
        for name, section in re.findall(r"\\fB((?:lib)?peerlane[\w\\-]*)\\f[RP]\((\d)\)", page.read_text()):
            assert name.replace("\\", "") + "." + section in names, page
    text = output("man", "-l", prefix / "share/man/man1/peerlane.1")
    assert "EXIT STATUS" in text


def test_files_for_clusters_are_installed_switched_off(prefix):
    units = prefix / "lib/systemd/system"
    assert {path.name for path in units.iterdir()} == {
        path.name for path in REPOSITORY.glob("deploy/systemd/*")}
    for service in units.glob("*.service"):
        assert f"ExecStart={prefix}/bin/peerlane " in service.read_text()
    for name in "prometheus/peerlane.rules.yml", "kubernetes/peerlane.yaml", "peerlane.schema.json":
        assert (prefix / "share/peerlane" / name).is_file()
    assert os.access(prefix / "share/peerlane/slurm/peerlane-health-check", os.X_OK)


def test_every_version_is_the_programs():
    version = run("--version").stdout.split()[1]
    assert (REPOSITORY / "debian/changelog").read_text().startswith(f"peerlane ({version})")
    assert f'PACKAGE_VERSION="{version}"' in (REPOSITORY / "kernel/dkms.conf").read_text()


@pytest.fixture(scope="module")
def single_files():
    make("static")


@pytest.mark.parametrize("kind, libraries", [("standalone", ["libc.so.6"]), ("static", [])])
def test_one_file_is_enough(single_files, tmp_path, kind, libraries):
    program, archive = BUILD / f"peerlane-{kind}", FIXTURES / "snapshot-format-1.tar.gz"
    needed = re.findall(r"NEEDED.*\[(lib.*)\]", output("readelf", "-d", program))
    assert needed == libraries
    assert output(program, "p2p", "--from", archive, env={}) == run("p2p", "--from", archive).stdout


def test_the_static_program_says_that_it_has_no_runtimes(single_files, tmp_path):
    fakes = Fakes(tmp_path, nvidia("0000:06:00.0"))
    runtimes = json.loads(output(BUILD / "peerlane-static", "info", "--json", env=fakes.env))["runtimes"]
    assert len(runtimes) == len(SONAMES)
    assert all(runtime["status"] == "failed" and "static build" in runtime["detail"] for runtime in runtimes)


def test_the_static_program_loads_no_converter(single_files):
    result = subprocess.run([BUILD / "peerlane-static", "--from", "-"], input="00:00.0\n".encode("utf-16"),
                            capture_output=True)
    assert result.returncode == 65 and b"save it as UTF-8" in result.stderr
