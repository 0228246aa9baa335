import subprocess

from lucid.git.project import Project


def lay_out(top):
    for path in ("AGENTS.md", "pkg/AGENTS.md", "pkg/NOT-AGENTS.md", "node_modules/x/AGENTS.md"):
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text("- Use tabs\n")
    return top


def test_a_checkout_is_listed_from_its_top_without_what_git_ignores(tmp_path):
    top = lay_out(tmp_path / "shop")
    (top / ".gitignore").write_text("node_modules\n")
    subprocess.run(["git", "init", "-q", top], check=True)
    assert Project(top / "pkg").named("AGENTS.md") == [top / "AGENTS.md", top / "pkg/AGENTS.md"]


def test_a_folder_with_no_repository_is_listed_without_its_dependencies(tmp_path):
    top = lay_out(tmp_path / "shop")
    assert Project(top).paths == ("AGENTS.md", "pkg/AGENTS.md", "pkg/NOT-AGENTS.md")
