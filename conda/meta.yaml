# Builds from this checkout: conda build conda -c conda-forge -c bioconda
package:
  name: evocast
  version: 0.3.0

source:
  path: ..

build:
  noarch: python
  number: 0
  script: "{{ PYTHON }} -m pip install . --no-deps --no-build-isolation"
  entry_points:
    - evocast = evocast.__main__:main

requirements:
  host:
    - python >=3.11,<3.14
    - hatchling
    - pip
  run:
    - python >=3.11,<3.14
    - biopython >=1.84
    - cwltool >=3.1
    - jinja2 >=3.1
    - matplotlib-base >=3.9
    - numba >=0.61
    - numpy >=2.0
    - pandas >=2.2,<3
    - pyarrow >=19
    - pysam >=0.23
    - python-calamine
    - pyyaml >=6.0
    - requests
    - rocrate
    - ruamel.yaml >=0.18
    - scikit-learn >=1.5
    - scipy >=1.13
    - tqdm
    - typst-py >=0.13
    - xopen >=2.0

test:
  commands:
    - evocast demo

about:
  summary: Predict cancer outcome from tumour evolution
  license: MIT
  license_file: LICENSE
