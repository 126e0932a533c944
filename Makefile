PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
SOURCES := pyproject.toml setup.py tools/embed_kernels.py $(wildcard src/*/* kernels/*/*)
C_FILES := $(wildcard src/*/*.c tests/*.c)
C_FLAGS = -std=c11 -Wall -Wextra -Werror -Isrc $(shell $(BIN)/python -c 'import numpy, sysconfig; \
	print("-isystem", numpy.get_include(), "-isystem", sysconfig.get_paths()["include"])')

.PHONY: run test sanitize lint clean test-packages

run: $(VENV)/xpukern.stamp
	@$(BIN)/python -c 'import sys, xpukern; sys.exit(len(xpukern.devices()) < 2)' || \
		tools/install_packages.sh "no OpenCL driver was found, so PoCL will run kernels on the CPU" \
		pocl-opencl-icd
	$(BIN)/python -m xpukern check

test: $(VENV)/test.stamp test-packages
	$(BIN)/python -m pytest -q -n auto --dist worksteal

sanitize: $(VENV)/test.stamp test-packages
	$(BIN)/python tools/sanitize.py

test-packages:
	@tools/install_packages.sh "the tests need real drivers, Oclgrind and Intel's offline compiler" \
		pocl-opencl-icd mesa-opencl-icd intel-opencl-icd oclgrind opencl-c-headers clang-tidy

lint: $(VENV)/lint.stamp $(VENV)/test.stamp
	@tools/install_packages.sh "the linters need them" clang-format clang-tidy opencl-c-headers \
		mingw-w64-x86-64-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest xpukern
	clang-format --dry-run --Werror $(C_FILES) src/*/*.h kernels/*/*.cl
	$(CC) $(C_FLAGS) -fsyntax-only $(C_FILES)
	printf '%s\n' $(C_FILES) | xargs -P 2 -I FILE clang-tidy --quiet FILE -- $(C_FLAGS)
	clang-tidy --quiet src/runtime/os.c -- $(C_FLAGS) --target=x86_64-w64-mingw32 \
		-isystem /usr/x86_64-w64-mingw32/include

clean:
	rm -rf $(VENV) build dist xpukern/*.so *.egg-info

$(BIN)/pip:
	@command -v $(CC) >/dev/null && $(PYTHON) -c 'import ensurepip, os, sysconfig; \
		os.stat(sysconfig.get_paths()["include"] + "/Python.h")' 2>/dev/null || \
		tools/install_packages.sh "building needs them" gcc libc6-dev python3-dev python3-venv
	$(PYTHON) -m venv $(VENV)

$(VENV)/xpukern.stamp: $(SOURCES) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

# An extra's requirements, without building the extension again.
$(VENV)/%.stamp: pyproject.toml | $(VENV)/xpukern.stamp
	$(BIN)/pip install --quiet 'xpukern[$*]'
	@touch $@
