# `make docs` builds the site into build/site, and `.venv/bin/mkdocs serve` shows it while you write.
site_name: hf_disentangle
site_description: Take an attribute out of a text representation, and show how much is left.
site_dir: build/site
use_directory_urls: false  # so that the built site also opens from a folder
exclude_docs: |
  site/*.py
  __pycache__/
hooks: [docs/site/hooks.py]
watch: [README.md, hf_disentangle]

theme:
  name: readthedocs
  highlightjs: false  # Pygments colours the code, so the site asks no other host for anything
extra_css: [site/style.css]

# Under --strict, a link to a missing file or heading fails the build.
validation:
  links: {not_found: warn, anchors: warn, absolute_links: warn, unrecognized_links: warn}

markdown_extensions:
  - admonition
  - md_in_html
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}  # the anchors that GitHub makes

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            allow_inspection: false  # read the source, and never import it
            extensions: [docs/site/docstrings.py]
            docstring_options: {returns_multiple_items: false, returns_named_value: false}
            filters:  # the methods that are public
              - ^(fit|transform|fit_transform|save_pretrained|from_pretrained|audit|attach|forward|generate)$
              - ^(penalty|critic_loss|log_q|mean|at_true_class)$
            merge_init_into_class: true
            show_root_heading: true
            show_root_full_path: false
            show_signature: false  # the arguments are listed below each name
            show_source: false
            heading_level: 3

# A page of docs/ that is not listed here appears under "More".
nav:
  - Home: index.md
  - Getting started:
      - tutorial.md
      - concepts.md
      - cures.md
  - Measure:
      - swap_test.md
      - screeners.md
      - auditing.md
      - lineup.md
  - Remove:
      - masking.md
      - blinding.md
      - erasing.md
      - fair_classifier.md
      - trainer.md
      - objectives.md
  - Rewrite text:
      - rewriting.md
      - editor.md
      - gru_rewriter.md
      - scoring_rewrites.md
  - Inputs and outputs:
      - data.md
      - models.md
      - people.md
      - folders.md
      - scaling.md
      - publishing.md
  - Measured results:
      - swap_method.md
      - results.md
      - eraser_results.md
  - Research:
      - sweeps.md
      - paper_recipes.md
      - colombo_2021.md
      - shibaev_2023.md
  - Reference:
      - reference.md
      - api.md
      - CHANGELOG.md
      - CONTRIBUTING.md
