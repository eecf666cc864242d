title: sparsesvr
author: The sparsesvr developers
copyright: ""
only_build_toc_files: true
bibtex_bibfiles: [references.bib]

execute:
  execute_notebooks: force
  timeout: 600
  run_in_temp: true

# Neither extension is used, and either would stop the pages from being run side by side.
latex:
  use_jupyterbook_latex: false
html:
  use_multitoc_numbering: false
  home_page_in_navbar: true

sphinx:
  extra_extensions: [sphinx.ext.autodoc, numpydoc]
  local_extensions:
    cells: _ext
    figures: _ext
    notebooks: _ext
    offline_maths: _ext
    page_kernels: _ext
    return_types: _ext
  config:
    nb_execution_show_tb: true
    autodoc_default_options: {members: true, inherited-members: true}
    autodoc_member_order: bysource
    autodoc_typehints: none
    numpydoc_show_class_members: false
    numpydoc_class_members_toctree: false
    numpydoc_xref_param_type: true
    # An option's value must keep the quotes that Python takes.
    smartquotes: false
    toc_object_entries_show_parents: hide
    bibtex_reference_style: label
    bibtex_default_style: plain
    html_show_copyright: false
    myst_heading_anchors: 3
    mathjax3_config:
      # The menu's options would fetch parts of MathJax that the book does not carry.
      options: {enableMenu: false}
      tex:
        macros:
          R: '\mathbb{R}'
          E: '\mathbb{E}'
          T: '\mathsf{T}'
          ones: '\mathbf{1}'
          eps: '\varepsilon'
          norm: ['\lVert #1 \rVert', 1]
          abs: ['\lvert #1 \rvert', 1]
          argmin: '\operatorname*{arg\,min}'
          argmax: '\operatorname*{arg\,max}'
          diag: '\operatorname{diag}'
          sign: '\operatorname{sign}'
          median: '\operatorname{median}'
          st: '\text{subject to}'
