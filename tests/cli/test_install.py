"""The installed product, used from outside the checkout with no environment."""
import os
import re
import subprocess

import pytest
from support.machine import switched_pair
from support.program import BUILD, REPOSITORY, real_machine

HEADER = (REPOSITORY / "include/peerlane.h").read_text()
CALLS = set(re.findall(r"\b(peerlane_\w+)\(", re.sub(r"(?s)/\*.*?\*/|typedef[^;]*;", "", HEADER)))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["make", "-C", REPOSITORY, "install", f"BUILD={BUILD}", f"PREFIX={prefix}"],
                   check=True, capture_output=True, env={**os.environ, "MAKEFLAGS": ""})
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
    flags = output("pkg-config", "--cflags", "--libs", "peerlane",
                   env={**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).split()
    libraries = [f"{prefix}/lib/libpeerlane.a", "-larchive"] if static else [f"-Wl,-rpath,{prefix}/lib"]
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
