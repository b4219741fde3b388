# Each target makes its own virtual environment. Choose another Python with `make run PYTHON=python3.12`.
PYTHON ?= python3
PYTEST = .venv-test/bin/python -m pytest -n auto --dist loadfile

.PHONY: run wizard test quick

# `make run TEST=cmos` tries another listening test on the shipped clips.
run: .venv-run/installed
	.venv-run/bin/python app.py $(if $(TEST),--test $(TEST))

# A page on this machine for making a study of your own.
wizard: .venv-run/installed
	.venv-run/bin/python -m kolisten wizard

test: .venv-test/installed
	$(PYTEST)

# The unit tests: no browser, server, model, whole command or long simulation.
quick: .venv-test/installed
	$(PYTEST) -m "not slow"

.venv-run/installed: requirements.txt | .venv-run/bin/pip
	.venv-run/bin/pip install -r requirements.txt
	touch $@

# Without a browser, the tests that need one are skipped and say so.
.venv-test/installed: requirements.txt pyproject.toml | .venv-test/bin/pip
	.venv-test/bin/pip install -e ".[test]"
	-[ -n "$$CHROMIUM" ] || command -v chromium || .venv-test/bin/playwright install chromium
	touch $@

%/bin/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("kolisten needs Python 3.11 or later. Name one with PYTHON=.")'
	$(PYTHON) -m venv $*
