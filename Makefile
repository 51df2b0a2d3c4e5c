PYTHON ?= python$(shell cat .python-version)

.PHONY: demo test lint manuals

demo: .venv/demo-ready
	@cat examples/tweets.jsonl | .venv/bin/fsent clean | .venv/bin/fsent featurize | .venv/bin/fsent predict

test: .venv/dev-ready
	.venv/bin/pytest -q

lint: .venv/dev-ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

manuals: .venv/demo-ready
	.venv/bin/python scripts/generate_manuals.py

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/demo-ready: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable .
	@touch $@

.venv/dev-ready: pyproject.toml requirements-dev.txt | .venv/bin/pip
	.venv/bin/pip install --quiet --requirement requirements-dev.txt
	scripts/install_gensim.sh .venv/bin/python
	@touch $@
