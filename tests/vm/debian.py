# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Unpacks Debian packages of any architecture into a folder, without touching the system's."""
import re
import subprocess
from pathlib import Path


def run(*argv, **options):
    return subprocess.run([str(word) for word in argv], **{"check": True, **options})


def mirror():
    return run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian",
               capture_output=True, text=True).stdout.split()[0]


class Archive:
    """The system's package sources, or another suite from the same mirror. Lists and downloads
    are kept in `folder`."""

    def __init__(self, folder, architecture, suite=None):
        self.folder = Path(folder)
        (self.folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        (self.folder / "status").touch()
        self.options = [f"-o{name}={value}" for name, value in {
            "Dir::State::Lists": self.folder / "lists", "Dir::Cache": self.folder,
            "Dir::State::status": self.folder / "status", "APT::Architecture": architecture,
            "APT::Architectures": architecture, "APT::Sandbox::User": "root",
            "Debug::NoLocking": 1}.items()]
        if suite:
            (self.folder / "sources.list").write_text(f"deb {mirror()} {suite} main\n")
            self.options += [f"-oDir::Etc::SourceList={self.folder}/sources.list",
                             "-oDir::Etc::SourceParts=-"]
        # A source that lacks the architecture is no failure. A missing package will be.
        run("apt-get", *self.options, "-qq", "update", check=False)

    def kernel_packages(self, package):
        """The package, and those with the image and the modules that it leads to."""
        listing = run("apt-cache", *self.options, "depends", package, capture_output=True,
                      text=True)
        parts = re.findall(r"Depends: (linux-(?:image|binary|modules|base)-\S+)", listing.stdout)
        return {package}.union(*map(self.kernel_packages, parts))

    def unpack(self, root, packages, with_dependencies=True):
        downloads = self.folder / "archives"
        (downloads / "partial").mkdir(parents=True, exist_ok=True)
        command = ["install", "--download-only", "--no-install-recommends", "--yes"]
        run("apt-get", *self.options, "-qq", *(command if with_dependencies else ["download"]),
            *packages, cwd=downloads)
        for name in ("bin", "sbin", "lib", "lib64"):
            (root / "usr" / name).mkdir(parents=True, exist_ok=True)
            if not (root / name).exists():
                (root / name).symlink_to(f"usr/{name}")
        for package in downloads.glob("*.deb"):
            run("sh", "-c",
                'dpkg-deb --fsys-tarfile "$0" | tar -x --keep-directory-symlink -C "$1" '
                "--exclude=./usr/share/doc --exclude=./usr/share/locale --exclude=./usr/share/man",
                package, root)
            package.unlink()
