"""A folder's files are those that git lists."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from axiomsearch.engine.sources.folders.listing import Include, Listing

pytestmark = pytest.mark.skipif(shutil.which("git") is None, reason="git is not installed")

PLAIN = ["a", "b", "ab", "c.md", "d.txt", "Docs"]
ODD = ["é", "日本", "a b", " a", "#a", "!a", "[a]", "-", "{a,b}"]
if os.name != "nt":
    ODD += ["a ", "a*", "a\\", "a\t", "a\nb"]
WILD = ["*", "*", "**", "**", "***", "?", "??", "*.md", "a*", "*b", "*a*b*", "*.*t", "*?*/*", "docs", "AB"]
CLASSES = ["[ab]", "[!a]", "[^a]", "[a-c]*", "[[:upper:]]*", "[é]*", "[]a]", "[z-a]", "[a/b]", "[[:x:]]", "["]
ESCAPED = [r"\#a", r"\!a", r"a\ ", r"a\ b", r"\[a]", r"a\*", r"a\\", r"a\/b", "", "a\0b"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Work in a new repository, with none of the user's configuration."""
    for name in [name for name in os.environ if name.startswith("GIT_")] + ["XDG_CONFIG_HOME"]:
        monkeypatch.delenv(name, raising=False)
    home = tmp_path / "home"
    (home / "repo").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.chdir(home / "repo")
    git("init", "-b", "main")
    return home


def git(*arguments, folder="."):
    command = ["git", "--literal-pathspecs", "-c", "user.name=n", "-c", "user.email=n@example.org"]
    return os.fsdecode(subprocess.check_output([*command, *arguments], cwd=folder, stderr=subprocess.PIPE))


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode())


def touch(*names):
    write(dict.fromkeys(names, ""))


def listed(folder=".", **include):
    listing = Listing(Path(folder), Include(**include), set())
    return {Path(path).relative_to(listing.root).as_posix() for path in listing.files}


def listed_by_git(folder="."):
    names = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", folder=folder).split("\0")
    return {name for name in names if Path(folder, name).is_file() and "/." not in f"/{name}"}


def random_rules(rng):
    lines = []
    for _ in range(rng.randint(1, 6)):
        kinds = rng.choices([PLAIN, ODD, WILD, CLASSES, ESCAPED], [3, 1, 4, 1, 1], k=rng.choice([1, 1, 2, 3]))
        start = rng.choice(["", "", "", "!", "!", "/", "!/", "#"])
        end = rng.choice(["", "", "", "", "/", "/", " ", "/  "])
        lines.append(start + "/".join(map(rng.choice, kinds)) + end)
    end = rng.choice(["\n", "\r\n"])
    return rng.choice(["", "", "\ufeff"]) + end.join(lines) + rng.choice(["", end])


def random_tree(rng, folder, depth=0):
    files = {f"{folder}/.gitignore": random_rules(rng)} if depth == 0 or rng.random() < 0.4 else {}
    for name in rng.sample(PLAIN, 3) + rng.sample(ODD, 2):
        is_folder = depth < 3 and rng.random() < 0.25
        files |= random_tree(rng, f"{folder}/{name}", depth + 1) if is_folder else {f"{folder}/{name}": ""}
    return files


@pytest.mark.parametrize("seed", range(8))
def test_random_trees(seed, home):
    rng = random.Random(seed)
    files = {}
    for number in range(20):
        files |= random_tree(rng, f"tree{number}")
    write(files)
    git("add", "-f", "--", *rng.sample(sorted(files), 30))
    git("config", "core.ignoreCase", "yes" if seed % 2 else "off")
    if seed % 4 > 1:
        for path in ".gitignore", ".git/info/exclude", home / ".config/git/ignore":
            write({path: random_rules(rng) + "\n!tree*"})
    expected = listed_by_git()
    assert 0 < len(expected) < len(files)
    assert listed() == expected
    for folder in "tree0", "tree1":
        assert listed(folder) == listed_by_git(folder)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({".gitignore": "*\n!*/\n!*.md"}, {"a.md", "d/b.md"}),
        ({".gitignore": "d/**\n!d/b.md"}, {"a.md", "d/b.md"}),
        ({".gitignore": "d/\n!d/b.md"}, {"a.md"}),
        ({".gitignore": "*.txt", "d/.gitignore": "!e/"}, {"a.md", "d/b.md"}),
    ],
)
def test_a_pattern_decides_an_entry_and_not_what_is_below_it(rules, expected):
    touch("a.md", "d/b.md", "d/e/c.txt")
    write(rules)
    assert listed() == listed_by_git() == expected
    shutil.rmtree(".git")
    assert listed() == expected


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
@pytest.mark.parametrize("layout", ["--index-version=2", "--index-version=4", "--split-index"])
def test_tracked_files_are_listed_in_every_kind_of_index(layout, hash_name):
    shutil.rmtree(".git")
    git("init", f"--object-format={hash_name}")
    git("config", "splitIndex.maxPercentChange", "100")
    many = [f"out/many/{number:03}" for number in range(200)]
    kept = {"out/" + "long" * 35, "out/z", "out-b/a", *many[:3], *many[150:]}
    touch(*kept, *many, "out/new", "out/planned", "out/stray", "out/deep/stray", "out/many/stray")
    write({".gitignore": "out*", "out/.gitignore": "!stray"})
    git("add", "-f", *kept, *many)
    git("update-index", *layout.split("="))
    git("rm", "--cached", *many[3:150])
    git("add", "-f", "out/new")
    git("add", "-f", "--intent-to-add", "out/planned")
    assert listed() == listed_by_git() == kept | {"out/new", "out/planned"}


def test_a_named_folder_is_read_although_it_is_ignored():
    touch("out/in/a", "out/in/b.log", "out/in/c.log")
    write({".gitignore": "out/", "out/in/.gitignore": "*.log"})
    git("add", "-f", "out/in/b.log")
    assert listed("out") == {"in/a", "in/b.log"}
    assert listed("out/in") == {"a", "b.log"}


def test_worktrees_and_submodules_have_their_own_rules():
    touch("a.log")
    write({".gitignore": "*.log", ".git/info/exclude": "b"})
    git("add", "-f", ".")
    git("commit", "-m", "first")
    git("worktree", "add", "../tree")
    git("config", "extensions.worktreeConfig", "true")
    git("config", "--worktree", "core.ignoreCase", "true", folder="../tree")
    touch("../tree/b", "../tree/c", "../tree/d.LOG")
    assert listed("../tree") == listed_by_git("../tree") == {"a.log", "c"}

    git("-c", "protocol.file.allow=always", "submodule", "add", os.getcwd(), "module")
    touch("module/b", "module/c", "module/d.log")
    write({".git/modules/module/info/exclude": "c", ".gitignore": "*.log\nmodule"})
    assert listed("module") == listed_by_git("module") == {"a.log", "b"}
    assert listed() == {"a.log", "module/a.log", "module/b"}


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("", {"b", "c"}),
        ("[core]\nexcludesFile = ~/rules", {"a", "c"}),
        ("[core]\nexcludesFile = ../rules", {"a", "c"}),
        ("[core]\nexcludesFile =", {"a", "b", "c"}),
        ("[include]\npath = more", {"a", "c"}),
        ('[includeIf "gitdir:~/repo/"]\npath = ~/more', {"a", "c"}),
        ('[includeIf "gitdir:./repo/"]\npath = more', {"a", "c"}),
        ('[includeIf "gitdir/i:REPO/"]\npath = more', {"a", "c"}),
        ('[includeIf "gitdir:other/"]\npath = more', {"b", "c"}),
        ('[includeIf "onbranch:ma*"]\npath = more', {"a", "c"}),
        ('[includeIf "onbranch:other"]\npath = more', {"b", "c"}),
    ],
)
def test_the_users_ignore_file(config, expected):
    touch("a", "b", "c")
    write({"../.gitconfig": config, "../more": "[core]\nexcludesfile = ~/rules"})
    write({"../.config/git/ignore": "a\nc", "../rules": "b\nc", ".git/info/exclude": "!c"})
    assert listed() == listed_by_git() == expected
    shutil.rmtree(".git")
    assert listed() == {"a", "b", "c"}


def test_links_are_files_and_give_no_rules(home):
    touch("d/a", "../outside/b")
    write({"../rules": "a", ".gitignore": "link/"})
    os.symlink(home / "rules", "d/.gitignore")
    os.symlink(home / "outside", "link")
    assert listed() == listed_by_git() == {"d/a"}
    assert "link" in git("ls-files", "--others", "--exclude-standard").split()
    assert os.path.realpath("link/b") in Listing(Path(), Include(links=True), set()).files


@pytest.mark.parametrize("name", ["d/.git", "d/.git/HEAD"])
def test_a_false_repository_does_not_end_the_rules(name):
    touch("d/a", "d/b", "d/e/a", "d/e/b", name)
    write({".gitignore": "a"})
    assert listed() == listed_by_git() == {"d/b", "d/e/b"}
    assert listed("d/e") == {"b"}


@pytest.mark.parametrize("name", ["index", "config", "HEAD", "commondir", "info/exclude", ""])
def test_a_damaged_repository_is_still_listed(name):
    touch("d/a", "d/b.log")
    write({".gitignore": "*.log"})
    git("add", ".")
    path = Path(".git", name)
    sound = path.read_bytes() if path.is_file() else b""
    if path.is_dir():
        shutil.rmtree(path)
    cut = [sound[:size] for size in range(0, len(sound), 7)]
    for content in [*cut, b"\0\xff", b"[include\n", b"gitdir: gone", b"DIRC\0\0\0\4" + b"\xff" * 200]:
        path.write_bytes(content)
        assert listed() == {"d/a"}
        assert listed("d") == {"a"}


def test_many_stars_do_not_hang():
    touch("a" * 100, "a" * 100 + "b")
    write({".gitignore": "*a" * 30 + "*b"})
    assert listed() == {"a" * 100}


def test_a_folder_without_rules_imports_no_library():
    touch("a")
    script = "import sys, pathlib; from axiomsearch.engine.sources.folders.listing import Include, Listing\n"
    script += "assert Listing(pathlib.Path(), Include(), set()).files; print('dulwich' in sys.modules)"
    write({".git/config": ""})
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
