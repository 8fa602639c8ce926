"""Gives the MkDocs site the repository's layout, so that each link works in both.

MkDocs reads only docs/, but the manual also has pages outside it, such as the README.
"""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
PATTERNS = "*.md", "LICENSE", "CITATION.cff", "config/*", "docs/*.md", "docs/*.png"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = [path.relative_to(ROOT) for pattern in PATTERNS for path in ROOT.glob(pattern)]
    ours = [File(str(path), str(ROOT), config.site_dir, False) for path in paths]
    return Files([*theme, *ours])
