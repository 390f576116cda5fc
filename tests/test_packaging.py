"""The package as a user gets it: away from the checkout, with only what it declares."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parent.parent
FOLDERS = {
    "src/aftercart": "aftercart",
    **{name: f"aftercart/{name}" for name in ("graphs", "nodes", "state", "tools")},
}


def run(*command, cwd, **options):
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=900, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


def chat_after_installing(requirement, folder):
    run(find_uv_bin(), "venv", "--python", sys.executable, cwd=folder)
    run(find_uv_bin(), "pip", "install", requirement, cwd=folder)
    return run(folder / ".venv/bin/aftercart", "chat", cwd=folder, input="cancel 5108\nyes\n")


def test_the_wheel_holds_every_file_and_chats(source, tmp_path):
    run(find_uv_bin(), "build", "--out-dir", tmp_path, cwd=source)
    [wheel] = tmp_path.glob("*.whl")
    expected = {
        f"{target}/{path.relative_to(source / folder).as_posix()}"
        for folder, target in FOLDERS.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info" not in name} == expected
    assert "5108 is cancelled" in chat_after_installing(wheel, tmp_path)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_installed_from_a_git_url_it_chats(source, tmp_path):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Copy", cwd=source)
    assert "5108 is cancelled" in chat_after_installing(f"git+{source.as_uri()}", tmp_path)
