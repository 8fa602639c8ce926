"""Looks at the report's pages in a browser."""

from pathlib import Path
from urllib.parse import unquote, urlparse


def broken_links(page):
    """The links whose file is missing, or whose place in that file."""

    def holds(link):
        file, place = Path(unquote(link.path)), unquote(link.fragment)
        return file.is_file() and (not place or f'id="{place}"' in file.read_text())

    links = page.eval_on_selector_all("a", "all => all.map(a => a.href)")
    return [link for link in links if not holds(urlparse(link))]
