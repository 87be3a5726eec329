# What both engines' makefiles share: compiling Lean modules to C in OUT, for
# the Lean in LEAN_ROOT.  The includer sets PART to its own folder.

SRC	:= $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
LEAN	:= $(LEAN_ROOT)/bin/lean
LEANLIB	:= $(LEAN_ROOT)/lib/lean
SHARED	:= $(patsubst lib%.so,-l%,$(notdir $(wildcard $(LEANLIB)/lib*shared*.so)))
COMMIT	:= $(shell "$(LEAN)" --githash)
COMPILE	= LEAN_PATH=$(OUT) $(LEAN) $(LEANFLAGS) -o $(@:.c=.olean) -i $(@:.c=.ilean) -c $@

# make cannot take a path with a space, so LEAN_ROOT may be a link to one.
# Only the shell reads where it leads.
export REAL_ROOT := $(realpath $(LEAN_ROOT))

SOURCES	:= $(wildcard $(SRC)/Core/*.lean $(SRC)/Core/*/*.lean $(SRC)/$(PART)/*.lean)
SPELT	:= $(patsubst $(SRC)/%/,%,$(wildcard $(SRC)/Spelling/*/))
MODULES	:= $(SOURCES:$(SRC)/%.lean=%) $(SPELT)

# A conda toolchain brings a cc of its own, which cannot see the system's libraries.
ifeq ($(origin CC),default)
CC	:= $(or $(wildcard /usr/bin/cc),cc)
endif

# Lean's own releases have an allocator built in.  conda-forge's does not,
# and spends a quarter of its time in glibc's malloc.
ifeq ($(shell grep -lE 'define +LEAN_(MIMALLOC|SMALL_ALLOCATOR)' $(LEAN_ROOT)/include/lean/config.h),)
MALLOC	?= $(firstword $(wildcard $(foreach v,so so.3 so.2, \
	   $(shell $(CC) -print-file-name=libmimalloc.$(v) 2>/dev/null))))
endif

.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: FORCE

# Rewritten only when the toolchain changes, and then everything is rebuilt.
$(OUT)/toolchain: FORCE
	@mkdir -p $(@D)
	@echo "$(COMMIT) $$REAL_ROOT" | cmp -s - $@ || \
	    echo "$(COMMIT) $$REAL_ROOT" >$@

# A folder of Spelling/ is one module: the first of its files that compiles.
$(SPELT:%=$(OUT)/%.c): $(OUT)/%.c: $$(wildcard $(SRC)/%/*.lean) $(OUT)/toolchain
	@mkdir -p $(@D)
	@: >$(OUT)/$*.log; for file in $(sort $(filter %.lean,$^)); do \
	    cat $$file >$(OUT)/$*.lean; echo "$$file:" >>$(OUT)/$*.log; \
	    $(COMPILE) -R $(OUT) $(OUT)/$*.lean >>$(OUT)/$*.log 2>&1 && exit 0; \
	done; cat $(OUT)/$*.log; exit 1

$(SOURCES:$(SRC)/%.lean=$(OUT)/%.c): $(OUT)/%.c: $(SRC)/%.lean $(OUT)/toolchain
	@mkdir -p $(@D)
	$(COMPILE) -R $(SRC) $<

# A module comes after those of ours that it imports.
imports = $(filter $(MODULES),$(subst .,/,$(shell sed -n 's/^import //p' $(1))))
$(foreach m,$(MODULES),$(eval $(OUT)/$(m).c: $(patsubst %,$(OUT)/%.c, \
    $(call imports,$(wildcard $(SRC)/$(m).lean $(SRC)/$(m)/*.lean)))))
