"""Fresh Debian roots, made from this machine's own apt source."""
import shutil
import subprocess
from pathlib import Path


def bootstrap(directory):
    sources = subprocess.check_output(
        ["apt-get", "indextargets", "--format", "$(CODENAME) $(REPO_URI)", "Label: Debian"], text=True)
    suite, mirror = min(sources.splitlines()).split()
    subprocess.run(["eatmydata", "debootstrap", "--variant=minbase", "--include=eatmydata", suite,
                    directory, mirror], check=True)
    shutil.copy("/etc/hosts", directory / "etc")
    return directory


class Root:
    def __init__(self, fresh, directory):
        self.path = Path(directory)
        subprocess.run(["cp", "-a", fresh, directory], check=True)

    def run(self, script, user="root"):
        """The script's output. The mounts are private, and end with it."""
        result = subprocess.run(
            ["unshare", "--mount", "sh", "-ec", """
                mount --bind "$0" "$0"
                for tree in proc sys dev; do mount --rbind /$tree "$0/$tree"; done
                exec chroot "$0" "$@"
                """, self.path, "runuser", "-u", user, "--", "eatmydata", "bash", "-ec", "cd\n" + script],
            env={"PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive"},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        print(result.stdout)
        assert result.returncode == 0
        return result.stdout

    def install(self, *packages):
        self.run("apt-get -qq update; apt-get -qq install --no-install-recommends " + " ".join(packages))
