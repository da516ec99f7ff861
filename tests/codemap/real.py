"""Django as a repository, for the test and the benchmark."""

import subprocess
import tarfile

from tests.journeys import downloads

DJANGO = "django==5.2.7"


def unpack_django(folder):
    [sdist] = downloads.python(DJANGO, source=True).glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        archive.extractall(folder, filter="data")
    [repo] = folder.glob("django-*")
    commit_all(repo)
    return repo


def commit_all(repo):
    for command in ("init -q", "add -A", "-c gc.auto=0 -c user.name=a -c user.email=a@b commit -qm Change"):
        subprocess.run(["git", *command.split()], cwd=repo, check=True)
