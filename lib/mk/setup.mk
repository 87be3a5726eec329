# make setup        Debian's packages for the programs, and Lean
# make setup-test   and those for the tests
# make setup-lint   and those for make lint
# make setup-bench  and those for benchmarks and fuzzing
# make toolchains   examine each Lean in VERSIONS, which elan installs

PACKAGES	:= gcc jq libbsd-dev libc6-dev libjsmn-dev libmd-dev \
		   libmicrohttpd-dev libmimalloc-dev libseccomp-dev \
		   libsqlite3-dev libxxhash-dev zlib1g-dev
PACKAGES_TEST	:= bats bats-assert bats-support curl dpkg-dev git \
		   libnats-dev mandoc nats-server openssl parallel procps \
		   python3 python3-pip python3-setuptools python3-wheel \
		   sqlite3 strace util-linux
PACKAGES_LINT	:= clang-format clang-tidy flake8 libnats-dev mandoc mypy \
		   shellcheck
PACKAGES_BENCH	:= bubblewrap clang libclang-rt-dev python3

.PHONY: setup setup-test setup-lint setup-bench toolchains

setup-test: MORE := $(PACKAGES_TEST)
setup-lint: MORE := $(PACKAGES_LINT)
setup-bench: MORE := $(PACKAGES_BENCH)

# One call for all, so that whoever may not install is given one command.
setup setup-test setup-lint setup-bench:
	@lib/mk/packages $(sort $(PACKAGES) $(MORE))
	@$(MAKE) -s build/lean

build/lean:
	@mkdir -p build
	@prefix=$$(lib/mk/lean) && ln -sfn "$$prefix" $@

toolchains: all
	@lib/mk/toolchains build/bin/broker $(VERSIONS)

# A Lean on PATH may have put its own compiler first.  Inner makes get ours.
ifeq ($(origin CC),default)
CC := $(or $(wildcard /usr/bin/cc),cc)
endif
override CC := $(shell lib/mk/cc $(CC))
MAKEOVERRIDES := $(filter-out CC=%,$(MAKEOVERRIDES))
export CC
