site_name: tidyval
site_description: R's tidymodels and caret in Python, on polars
strict: true
# Plain .html links, and no web fonts, let the site be read from disk with no network.
use_directory_urls: false

theme:
  name: material
  font: false
  palette:
    primary: blue grey
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]

extra_css: [assets/manual.css]
extra_javascript: [assets/filter.js]
hooks: [tools/manual.py]
watch: [vignettes]

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - attr_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search:
      separator: '[\s\-.,:()]+'
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: null
            extensions: [tools/docstrings.py]
            filters: ["!^_"]
            line_length: 88
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: index.md
  - Vignettes:
      - vignettes/01-get-started.md
      - vignettes/02-coming-from-scikit-learn.md
      - vignettes/03-coming-from-r.md
      - vignettes/04-model-selection.md
      - vignettes/05-leakage.md
      - vignettes/06-recipes.md
      - vignettes/07-judging-classifiers.md
      - vignettes/08-comparing-models.md
      - vignettes/09-bias-and-variance.md
      - vignettes/10-caret.md
      - vignettes/11-in-your-project.md
      - vignettes/12-porting-and-shipping.md
      - vignettes/13-from-a-course-document.md
      - vignettes/14-clustering.md
      - vignettes/15-stacking-and-explaining.md
      - vignettes/16-text.md
      - vignettes/17-survival.md
  - Look up:
      - All functions: reference/index.md
      - R names in Python: r-to-python.md
      - data.md
      - resampling.md
      - recipes.md
      - steps.md
      - formulas.md
      - models.md
      - engines.md
      - trees.md
      - splines.md
      - metrics.md
      - tuning.md
      - evaluation.md
      - calibration.md
      - explanations.md
      - inference.md
      - clustering.md
      - stacks.md
      - survival.md
      - text.md
      - plots.md
      - caret.md
      - classic.md
      - scikit-learn.md
      - saving.md
  - R:
      - translate.md
      - bridge.md
      - interop.md
      - routes.md
      - differences.md
      - limits.md
      - parity.md
  - The project:
      - benchmarks.md
      - speed.md
      - architecture.md
      - sources.md
