PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PRODUCT := $(VENV)/.product
INSTALLED := $(VENV)/.tools

.PHONY: help install crawl demo test lint bench search-server scrapyd deploy requirements

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

install: $(INSTALLED) ## Install into .venv, with the test tools

$(PRODUCT): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else "sitesearch needs Python 3.11 to 3.13. Name one, as in: make PYTHON=python3.12")'
	@echo "Installing into $(VENV). This takes a minute, once." >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install --quiet -r requirements.txt
	@$(BIN)/pip install --quiet --no-deps --editable .
	@$(BIN)/python -m compileall -q sitesearch
	@touch $@

$(INSTALLED): $(PRODUCT) requirements-dev.txt
	@$(BIN)/pip install --quiet -r requirements-dev.txt
	@touch $@

# The address goes through the environment, so the shell does not read its & or ?.
export DOMAIN
crawl: $(PRODUCT) ## Crawl a site: make crawl DOMAIN=example.com
	@test -n "$$DOMAIN" || { echo "Name the site: make crawl DOMAIN=example.com" >&2; exit 2; }
	@$(BIN)/scrapy crawl site -a "domain=$$DOMAIN"

demo: $(PRODUCT) ## Crawl a bundled site on loopback, and open its search page
	@$(BIN)/sitesearch demo

test: $(INSTALLED) ## Run the tests
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: $(INSTALLED) ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED) ## Measure speed beside the peers, scale, pings, many sites and relevance
	@$(BIN)/pip install --quiet --constraint requirements-dev.txt --editable '.[bench]'
	$(BIN)/python -m benchmarks.speed $(if $(SERVER),--server $(SERVER))
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.pings
	$(BIN)/python -m benchmarks.many_sites
	$(BIN)/python -m benchmarks.documents
	$(BIN)/python -m benchmarks.importing
	$(BIN)/python -m benchmarks.relevance --meaning $(if $(SERVER),--plain $(SERVER))
	$(if $(SERVER),$(BIN)/python -m benchmarks.by_hand $(SERVER))
	$(if $(SERVER),$(BIN)/python -m benchmarks.loading $(SERVER))

scrapyd: $(INSTALLED) ## Run a Scrapyd node on 127.0.0.1:6800 until Ctrl-C
	@$(BIN)/python tools/scrapyd_node.py

deploy: $(INSTALLED) ## Build the egg and deploy it to the Scrapyd nodes; SOURCE=DIR for your own project
	@$(BIN)/python tools/deploy.py $(if $(SOURCE),--source $(SOURCE))

search-server: $(INSTALLED) ## Run OpenSearch on 127.0.0.1:9200 until Ctrl-C
	@$(BIN)/python -m tests.support.search_server

requirements: $(INSTALLED) ## Pin the dependencies of pyproject.toml again
	$(BIN)/uv pip compile --quiet --universal --no-annotate --python-version 3.11 \
		--custom-compile-command "make requirements" pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile --quiet --universal --no-annotate --python-version 3.11 \
		--custom-compile-command "make requirements" pyproject.toml --extra dev --extra postgres \
		--extra scrapyd --constraint requirements.txt -o requirements-dev.txt
