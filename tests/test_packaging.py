"""Installs outside the checkout. Dependencies come from this environment, so nothing is downloaded."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from serving import serving

CHECKOUT = Path(__file__).resolve().parents[1]
PACKAGES = "engine", "axioms", "experiments", "ui"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    return {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source") / "project"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "*.idx", "build", "dist", "*venv*")
    shutil.copytree(CHECKOUT, copy, ignore=ignored)
    return copy


@pytest.fixture(scope="module")
def built(source, tmp_path_factory):
    """The wheel and what building it printed. It is built from the sdist, which is thereby tested too."""
    dist = tmp_path_factory.mktemp("dist")
    command = sys.executable, "-m", "build", "--no-isolation", "--outdir", dist, source
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}  # setuptools remarks on it
    done = subprocess.run(command, capture_output=True, text=True, cwd=dist, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return next(dist.glob("*.whl")), done.stdout + done.stderr


@pytest.fixture(scope="module")
def wheel(built):
    return built[0]


def test_building_prints_no_warning(built):
    assert not re.findall(r"(?im)^.*warning\b.*", built[1])


def install(requirement, folder):
    """A new environment that sees our dependencies, but not the editable install of the checkout."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    options = "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile"
    run(folder / SCRIPTS / "python", "-m", "pip", "install", *options, requirement, cwd=folder)
    return packages / "axiomsearch"


def check_command(environment, work, **options):
    (work / "a.jsonl").write_text('{"id": "a", "text": "red kite"}\n{"id": "b", "text": "blue whale"}\n')
    command = environment / SCRIPTS / "axiomsearch"
    run(command, "index", "idx", "a.jsonl", cwd=work, **options)
    hit = json.loads(run(command, "search", "idx", "kites", "--rerank", "--json", cwd=work, **options))
    assert hit["id"] == "a"
    where = "import axiomsearch.engine as engine; print(engine.__file__)"
    assert run(environment / SCRIPTS / "python", "-c", where, cwd=work).startswith(str(environment))


def test_the_wheel_holds_all_the_source_and_nothing_else(source, wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    expected = {
        f"axiomsearch/{package}/{name}" for package in PACKAGES for name in files_in(source / package)
    }
    assert names == expected | {"axiomsearch/cli.py"}


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX permissions")
def test_a_read_only_install_of_the_wheel(wheel, tmp_path):
    package = install(wheel, tmp_path / "env")
    before = files_in(package)
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    if os.geteuid() == 0:  # root ignores permissions, so a file blocks each place where caches would go
        for folder in {package / Path(name).parent for name in before}:
            (folder / "__pycache__").touch()
        before = files_in(package)
    run("chmod", "-R", "a-w", package)
    try:
        check_command(tmp_path / "env", tmp_path, env=environment)
        compiled = (
            "from axiomsearch.engine import get_analyzer; print(*get_analyzer('english').terms('Kites'))"
        )
        assert (
            run(tmp_path / "env" / SCRIPTS / "python", "-c", compiled, cwd=tmp_path, env=environment)
            == "kite\n"
        )
        assert files_in(package) == before
    finally:
        run("chmod", "-R", "u+w", package)


def test_the_page_and_a_cluster_work_from_the_wheel(wheel, tmp_path):
    package = install(wheel, tmp_path / "env")
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(f'{{"id": "{name}", "text": "red kite"}}\n')
    script = """
from distributed import LocalCluster
from axiomsearch.cli import cli
with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
    cli(["index", "s", "a.jsonl", "b.jsonl", "--scheduler", cluster.scheduler_address], standalone_mode=False)
"""
    # The same sources compile to the same kernels, so the checkout's spare compiling them again.
    for cached in CHECKOUT.glob("[ea]*/**/__pycache__"):
        shutil.copytree(
            cached, package / cached.relative_to(CHECKOUT), ignore=shutil.ignore_patterns("*.pyc")
        )
    assert "2 shards" in run(tmp_path / "env" / SCRIPTS / "python", "-c", script, cwd=tmp_path)
    with serving("s", [tmp_path / "env" / SCRIPTS / "axiomsearch"], cwd=tmp_path) as server:
        assert server.ids("kite") == ["a", "b"]
        assert server.request("/")[0] == server.request("/static/main.js")[0] == 200


@pytest.mark.skipif(not shutil.which("git"), reason="git is absent")
def test_an_install_from_a_git_url(source, tmp_path):
    repository = shutil.copytree(source, tmp_path / "repository")
    shutil.copy(CHECKOUT / ".gitignore", repository)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"
    for arguments in ["init"], ["add", "."], ["commit", "-m", "Snapshot"]:
        run(*git, *arguments, cwd=repository)
    install(f"git+{repository.as_uri()}", tmp_path / "env")
    check_command(tmp_path / "env", tmp_path)
