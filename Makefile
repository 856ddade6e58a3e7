# A thin front for meson. Only run, test, test-slow, bench and lint install missing packages.
MAKEFLAGS += --no-builtin-rules
BUILD ?= build
PREFIX ?= /usr/local
MESON_FLAGS ?=
PYTEST = PEERLANE_BUILD=$(abspath $(BUILD)) PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest

# A directory's time changes when a file comes or goes, which is when meson must look again.
SOURCE_DIRECTORIES := $(shell find src cli examples man tests -type d ! -name __pycache__)

.PHONY: all run test test-slow bench lint format install clean
.NOTPARALLEL:

all: $(BUILD)/configured
	@ninja --quiet -C $(BUILD)

# So must it after packages are installed, since they may be ones that it did not find.
$(BUILD)/configured: $(SOURCE_DIRECTORIES) $(wildcard /var/lib/dpkg/status)
	@tools/packages required
	@mkdir -p $(BUILD)
	@meson setup $(if $(wildcard $(BUILD)/build.ninja),--reconfigure) $(MESON_FLAGS) $(BUILD) \
		>$(BUILD)/setup.log || { cat $(BUILD)/setup.log; exit 1; }
	@touch $@

run: packages-build all
	@tools/first-run $(BUILD)/cli/peerlane

test: packages-test all
	meson test -C $(BUILD) --no-rebuild --print-errorlogs
	$(PYTEST) tests/cli

test-slow: packages-slow all
	$(PYTEST) tests/slow

bench: packages-bench all
	@bench/run $(BUILD)/cli/peerlane

lint: packages-lint all
	tools/lint $(BUILD)

format:
	git ls-files -co --exclude-standard '*.[ch]' | xargs clang-format -i

install: all
	@meson configure $(BUILD) --prefix=$(abspath $(PREFIX))
	meson install -C $(BUILD) --quiet

clean:
	rm -rf $(BUILD)

packages-%:
	@tools/packages $*
