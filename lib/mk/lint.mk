# make lint   every check on every file, or on FILES=... alone
#
# A check on a file is a target of its own, so that they run side by side.

TREE = $(wildcard $(shell git ls-files -co --exclude-standard 2>/dev/null || \
	   find . -name build -prune -o -type f -printf '%P\n'))

# $(call run_by,REGEX) gives the files whose #! line ends so.
run_by = $(shell awk '/^\#!.*[ \/]$(1)$$/ { print FILENAME } { nextfile }' \
	   $(LINTED) </dev/null)

.PHONY: lint lint-files

lint: setup-lint
	@$(MAKE) -s -k -j$$(nproc) -Otarget lint-files

ifeq ($(MAKECMDGOALS),lint-files)
LINTED	:= $(or $(FILES),$(TREE))
C	:= $(filter %.c,$(LINTED))
SH	:= $(sort $(filter %.sh %.bash %.bats,$(LINTED)) $(call run_by,(ba)?sh))
PY	:= $(sort $(filter %.py,$(LINTED)) $(call run_by,python3))
TYPED	:= $(filter-out t/%,$(PY))
SHIPPED	:= $(filter-out t/%,$(LINKED))
CHECKS	:= $(C:%=tidy/%) $(C:%=werror/%) $(SH:%=shellcheck/%) \
	   $(addprefix format/,$(filter %.c %.h,$(LINTED))) \
	   $(addprefix mandoc/,$(filter man/%,$(LINTED))) \
	   $(if $(C),$(addprefix circles/,lib $(SHIPPED))) \
	   $(if $(PY),flake8) $(if $(TYPED),mypy) \
	   $(if $(filter prelude/%.lean prelude/portable-names,$(LINTED)),names)
C_FLAGS	= $(DEFS) -isystem build/lean/include -DLEAN_ROOT='""' -DLEAN_COMMIT='""'

lint-files: $(CHECKS)
	@echo "lint: $(words $(CHECKS)) checks, no findings"

format/%:
	clang-format --dry-run -Werror $*

tidy/%:
	out=$$(clang-tidy --quiet $* -- $(C_FLAGS) 2>&1) || \
	    { printf '%s\n' "$$out"; false; }

# Some of the compiler's warnings come from its optimiser, so compile in full.
werror/%:
	$(CC) $(C_FLAGS) $(WARN) -Werror $(HARDEN) -O2 -S -o /dev/null $*

# The Makefile gives each program's objects.
circles/lib: $(call objects,$(LIB_SOURCES))
$(addprefix circles/,lib $(SHIPPED)):
	lib/mk/circles $^

shellcheck/%:
	shellcheck -x -P SCRIPTDIR $*

# A page that another refers to need not be installed here.
mandoc/%:
	! mandoc -Tlint $* 2>&1 | \
	    grep -v -e 'referenced manual not found' -e 'outdated mandoc.db'

# Debian's own Python, whichever one is first on PATH.
flake8:
	/usr/bin/python3 -m flake8 $(PY)

mypy:
	/usr/bin/python3 -m mypy --strict --scripts-are-modules \
	    --cache-dir build/mypy --no-error-summary $(TYPED)

# Lean writes a module's .ilean with its C, which the engines are then built from.
# What is compiled here is read with the "do" notation of the older releases.
PORTABLE := $(wildcard prelude/Core/*.lean prelude/Core/*/*.lean prelude/Portable/*.lean)
names: build/lean
	$(MAKE) -s -f prelude/portable.mk LEAN_ROOT=$$(readlink -f build/lean) \
	    LEANFLAGS=-Dbackward.do.legacy=true \
	    OUT=build/engine $(PORTABLE:prelude/%.lean=build/engine/%.c)
	lib/mk/names prelude build/engine
endif
