# `make lint` builds the manual into build/site/, and fails on a broken link or anchor.
site_name: balustrade
site_dir: build/site
strict: true
use_directory_urls: false
hooks: [docs/mkdocs_hook.py]
theme: {name: mkdocs, highlightjs: false}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - README.md
  - Tutorials: [docs/tutorial-paper.md, docs/tutorial-model.md]
  - How-to: [docs/recipes.md, docs/workflow.md]
  - Method and results: [docs/method.md, docs/probes.md, docs/results.md, docs/performance.md]
  - Reference:
      - docs/commands.md
      - docs/library.md
      - config/README.md
      - docs/formats.md
      - docs/glossary.md
      - docs/architecture.md
      - CHANGELOG.md
