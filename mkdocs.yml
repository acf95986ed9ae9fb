# `make docs` builds the site into site/. The hooks add the home page, the menu and the reference.
site_name: dialog-gym and sb3-lhua
strict: true
use_directory_urls: false
exclude_docs: hooks/

hooks:
  - docs/hooks/guide.py
  - docs/hooks/reference.py

validation:
  absolute_links: warn
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

theme:
  name: material
  # Web fonts would be fetched from another site.
  font: false
  features: [content.code.copy, navigation.footer, navigation.tabs, toc.follow]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
      toc_depth: 3
      # Headings get the anchors that they have when the pages are read in the repository.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: sphinx
            docstring_options: { warn_missing_types: false }
            docstring_section_style: list
            extensions: [docs/hooks/fields.py]
            filters: ["!^_", "^__call__$"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true
