"""The manual's Markdown as the HTML that Qt shows."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

FIRST_PAGE = "README.md"
REFERENCE = "../reference/"  # how the manual's links to the measured figures begin


@dataclass(frozen=True)
class ManualPage:
    name: str  # of its file, by which other pages link to it
    title: str
    html: str
    text: str
    links: tuple[str, ...]


def read_manual(folder: Path) -> dict[str, ManualPage]:
    """Return the pages by name: the first page, those that it links to in that order, and then the rest."""
    pages = {path.name: _page(path) for path in sorted(folder.glob("*.md"))}
    linked = [link.partition("#")[0] for link in pages[FIRST_PAGE].links] if FIRST_PAGE in pages else []
    return {name: pages[name] for name in (FIRST_PAGE, *linked, *pages) if name in pages}


def read_reference(folder: Path, name: str) -> ManualPage | None:
    """Return the reference page that the manual in `folder` links to by this name, if there is one."""
    paths = {REFERENCE + path.name: path for path in (folder / REFERENCE).resolve().glob("*.md")}
    return _page(paths[name]) if name in paths else None


def _page(path: Path) -> ManualPage:
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = markdown.parse(path.read_text(encoding="utf-8"))
    headings, links, used = list[str](), list[str](), Counter[str]()
    for at, token in enumerate(tokens):
        children = token.children or []
        links += (str(child.attrs["href"]) for child in children if child.type == "link_open")
        if any(child.type == "image" for child in children) and tokens[at - 1].type == "paragraph_open":
            tokens[at - 1].attrSet("class", "picture")  # or the spacing of lines would apply to its whole height
        if token.type == "table_open":
            token.attrSet("cellspacing", 0)
        elif token.type == "heading_open":
            headings.append(_words(tokens[at + 1]))
            # Named as GitHub names them, so that one link serves both there and here.
            name = re.sub(r"[^\w -]", "", headings[-1].lower()).replace(" ", "-")
            token.attrSet("id", f"{name}-{used[name]}" if used[name] else name)
            used[name] += 1
    body = markdown.renderer.render(tokens, markdown.options, {})
    # Qt pads only the cells of a table.
    body = body.replace("<pre>", '<table width="100%"><tr><td class="code"><pre>')
    body = re.sub(r"\n?</code></pre>", "</code></pre></td></tr></table>", body)
    text = "\n".join(_words(token) for token in tokens if token.type in ("inline", "fence", "code_block"))
    return ManualPage(path.name, headings[0] if headings else path.stem, body, text, tuple(links))


def _words(token: Token) -> str:
    if token.children is None:
        return token.content
    shown = (child for child in token.children if child.type in ("text", "code_inline", "softbreak"))
    return "".join(" " if child.type == "softbreak" else child.content for child in shown)
