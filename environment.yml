# The course from conda-forge; Binder builds from this file too. See docs/install.md.
name: rbflab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - anywidget>=0.9
  - ipykernel>=6.29,<7
  - ipython>=7.34
  - ipywidgets>=8.1,<9
  - jupyter_server>=2.4
  - jupyterlab>=4.4
  - matplotlib-base>=3.9
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=10
  - scikit-learn>=1.8
  - scipy>=1.14
  - threadpoolctl>=3.1
  - tqdm>=4.66
  - traitlets>=5.7
  # Or, on an Intel Mac, pip would replace these two to meet the limits in pyproject.toml
  - argon2-cffi-bindings<26
  - nbconvert-core<7.18
  # Grading
  - latex2mathml>=3.77
  - mistune>=3
  - psutil>=5.9
  - nbgrader>=0.9.5,<0.10
  # `pytest notebooks`
  - nbval>=0.11
  - pytest>=8
  - pytest-xdist
  # This checkout itself
  - pip
  - pip:
      - --editable .
