"""MkDocs hooks that make a site of pages which are written to be read in the repository.

The pages link to files outside docs/, such as the README, the model cards and the recipes. Each such file is copied
into the site, and the link is pointed at the copy. The API page is made from the names that the reference lists.
"""

import posixpath
import re
from itertools import groupby
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

#: Code, which is left alone, or else the path of a relative link.
CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]+`|(?<=\]\()(?!\w+:)(?P<path>[^)#\s]+)", re.DOTALL)
PUBLIC_NAME = re.compile(r"^\| `(hf_disentangle[\w.]*)\.([A-Za-z]\w*)`", re.MULTILINE)
ROOT_PAGES = ("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
UNLISTED = InclusionLevel.NOT_IN_NAV


def root_of(config: MkDocsConfig) -> Path:
    return Path(config.docs_dir).resolve().parent


def site_path(path: Path, root: Path) -> str:
    """Where a file or folder of the repository lies in the site."""
    if path.is_dir():
        path = path / "README.md"
    relative = path.relative_to(root).as_posix()
    return "index.md" if relative == "README.md" else relative.removeprefix("docs/")


def linked_path(link: str | None, page: Path, root: Path) -> Path | None:
    """None for a broken link, which stays as it is for MkDocs to report."""
    if link is None:
        return None
    path = (page.parent / link).resolve()
    return path if path.exists() and path.is_relative_to(root) else None


def api_page(reference: str) -> str:
    lines = ["# Python API", "These are the docstrings of [the public names](reference.md#python)."]
    for module, names in groupby(PUBLIC_NAME.findall(reference), key=lambda found: found[0]):
        lines += [f"## `{module}`", *(f"::: {module}.{name}" for _, name in names)]
    return "\n\n".join(lines)


def folder_page(folder: Path, root: Path) -> str:
    names = sorted(path.name for path in folder.iterdir() if not path.name.startswith((".", "__")))
    return f"# {folder.relative_to(root).as_posix()}\n\nThis folder of the repository holds:\n\n" + "".join(
        f"- `{name}`\n" for name in names
    )


def nav_pages(nav: object) -> list[str]:
    if isinstance(nav, dict | list):
        return [page for entry in (nav.values() if isinstance(nav, dict) else nav) for page in nav_pages(entry)]
    return [str(nav)]


def on_config(config: MkDocsConfig) -> None:
    listed = nav_pages(config.nav)
    if unlisted := sorted(page.name for page in Path(config.docs_dir).glob("*.md") if page.name not in listed):
        config.nav = [*(config.nav or ()), {"More": unlisted}]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    root = root_of(config)
    waiting = [*(root / name for name in ROOT_PAGES), *root.glob("docs/*.md")]
    seen: set[Path] = set()
    while waiting:
        if (path := waiting.pop()) in seen:
            continue
        seen.add(path)
        place, source = site_path(path, root), path / "README.md" if path.is_dir() else path
        if not source.exists():
            files.append(File.generated(config, place, content=folder_page(path, root), inclusion=UNLISTED))
            continue
        if files.get_file_from_path(place) is None:
            files.append(File.generated(config, place, abs_src_path=str(source), inclusion=UNLISTED))
        if source.suffix == ".md":
            links = (found["path"] for found in CODE_OR_LINK.finditer(source.read_text("utf-8")))
            waiting += filter(None, (linked_path(link, source, root) for link in links))
    files.append(File.generated(config, "api.md", content=api_page((root / "docs/reference.md").read_text("utf-8"))))
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    if page.file.abs_src_path is None:
        return markdown
    root, source = root_of(config), Path(page.file.abs_src_path)

    def relinked(found: re.Match[str]) -> str:
        path = linked_path(found["path"], source, root)
        return posixpath.relpath(site_path(path, root), posixpath.dirname(page.file.src_uri)) if path else found[0]

    # GitHub reads Markdown inside <details> unasked.
    return CODE_OR_LINK.sub(relinked, markdown).replace("<details>", "<details markdown>")
