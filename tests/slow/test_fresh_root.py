"""The packages and the README's two commands, each on a Debian that has nothing installed."""
import os
import shutil
import subprocess

import pytest
from support.machine import switched_pair
from support.program import BUILD, REPOSITORY, make
from support.root import Root, bootstrap

PACKAGES = {"peerlane", "libpeerlane1", "libpeerlane-papi1", "libpeerlane-dev", "peerlane-dkms"}


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    if os.geteuid():
        pytest.skip("debootstrap needs root")
    return bootstrap(tmp_path_factory.mktemp("fresh") / "root")


@pytest.fixture
def root(fresh, tmp_path):
    yield Root(fresh, tmp_path / "root")
    shutil.rmtree(tmp_path / "root")


@pytest.fixture(scope="module")
def debs():
    make("deb")
    debs = {path.name.split("_")[0]: path for path in BUILD.glob("deb/*.deb") if "dbgsym" not in path.name}
    assert set(debs) == PACKAGES
    return debs


def test_lintian_passes_the_packages(debs):
    subprocess.run(["lintian", "--fail-on", "error,warning", *BUILD.glob("deb/*.changes")], check=True)


def test_the_packages_install_run_and_leave(debs, root):
    for name, path in debs.items():
        shutil.copy(path, root.path / f"tmp/{name}.deb")
    switched_pair(root.path / "tmp/machine")

    root.install("/tmp/peerlane.deb")
    assert "Route: direct" in root.run("peerlane p2p --from /tmp/machine")
    assert (root.path / "lib/systemd/system/peerlane-metrics.timer").exists()

    root.install("/tmp/*.deb", "systemd", "pkgconf", "gcc", "libc6-dev", "linux-headers-$(dpkg --print-architecture)")
    assert root.run("systemctl is-enabled peerlane-log.service peerlane-metrics.timer || true").split() == [
        "disabled", "disabled"]
    assert root.run("""cc /usr/share/doc/libpeerlane-dev/examples/routes.c \
                           $(pkg-config --cflags --libs peerlane peerlane-papi)
                       ./a.out /tmp/machine""") == "GPU0 GPU1 PIX direct\n"
    assert list(root.path.glob("lib/modules/*/updates/dkms/peerlane.ko*"))

    root.run("apt-get -qq purge " + " ".join(PACKAGES))
    assert not root.run("find /etc /usr /var/lib/dkms -name '*peerlane*'")


def test_a_clone_runs_and_installs(root):
    subprocess.run(["git", "clone", "-q", REPOSITORY.as_uri(), root.path / "root/peerlane"], check=True)
    root.install("make")
    assert "acs-redirect" in root.run("cd peerlane; make run")
    assert "acs-redirect" in root.run("cd peerlane; make install; peerlane explain")


def test_an_archive_passes_its_tests_as_a_user(root):
    make("dist")
    [archive] = BUILD.glob("peerlane-*.tar.gz")
    shutil.copy(archive, root.path / "tmp/source.tar.gz")
    root.install("make", "sudo")
    root.run("useradd -m user; echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user")
    assert "acs-redirect" in root.run("tar -xf /tmp/source.tar.gz; cd peerlane-*; make run", "user")
    assert " passed" in root.run("cd peerlane-*; unset LD_PRELOAD; make test", "user")
    assert not root.run("""cd peerlane-*; touch ~/before; unset LD_PRELOAD; sudo make -s install >/dev/null
                           find . -user root -o -name '*.c.o' -newer ~/before""", "user")
