# Builds OUT/engine for the Lean in LEAN_ROOT:
#
#	make -f engine.mk LEAN_ROOT=prefix OUT=folder LIB=lib.a
#
# It runs on users' machines too, for their own toolchains, so it needs only a
# C compiler, and the headers of lib/ in a folder "include" beside LIB.

SRC	:= $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
INCLUDE	?= $(dir $(LIB))include
LEAN	:= $(LEAN_ROOT)/bin/lean
LEANLIB	:= $(LEAN_ROOT)/lib/lean
COMMIT	:= $(shell "$(LEAN)" --githash)

# A conda toolchain brings a cc of its own, which cannot see the system's libraries.
ifeq ($(origin CC),default)
CC	:= $(or $(wildcard /usr/bin/cc),cc)
endif

MODULES	:= $(patsubst $(SRC)/%.lean,%,$(wildcard $(SRC)/*.lean $(SRC)/*/*.lean))
MODULES	:= $(filter-out lake/%,$(MODULES))
SHIM	:= $(patsubst $(SRC)/%.c,$(OUT)/shim/%.o,$(wildcard $(SRC)/*.c))

# Lean's own releases have mimalloc built in.  conda-forge's does not, and
# spends a quarter of its time in glibc's malloc.
ifeq ($(shell grep -l LEAN_MIMALLOC $(LEAN_ROOT)/include/lean/config.h),)
MALLOC	?= $(firstword $(wildcard $(foreach v,so so.3 so.2, \
	   $(shell $(CC) -print-file-name=libmimalloc.$(v)))))
endif

.DELETE_ON_ERROR:
.SECONDARY:

$(OUT)/engine: $(MODULES:%=$(OUT)/%.o) $(SHIM) $(LIB)
	$(CC) -o $@ $^ -Wl,--no-as-needed $(MALLOC) \
	    -L$(LEANLIB) -Wl,-z,relro,-z,now,--as-needed \
	    -Wl,--enable-new-dtags,--allow-shlib-undefined \
	    -Wl,-rpath,$(LEANLIB) \
	    $(patsubst lib%.so,-l%,$(notdir $(wildcard $(LEANLIB)/lib*shared*.so))) \
	    -l:libseccomp.so.2 -l:libbsd.so.0 -ldl -lm -pthread

# Rewritten only when the toolchain changes, and then everything is rebuilt.
$(OUT)/toolchain: FORCE
	@mkdir -p $(@D)
	@echo "$(COMMIT) $(LEAN_ROOT)" | cmp -s - $@ || \
	    echo "$(COMMIT) $(LEAN_ROOT)" >$@
.PHONY: FORCE

$(OUT)/%.c: $(SRC)/%.lean $(OUT)/toolchain
	@mkdir -p $(@D)
	LEAN_PATH=$(OUT) $(LEAN) -R $(SRC) $(LEANFLAGS) \
	    -o $(OUT)/$*.olean -c $@ $<

$(OUT)/%.o: $(OUT)/%.c
	$(CC) -O1 -w -DNDEBUG -fPIC -I$(LEAN_ROOT)/include -c -o $@ $<

$(OUT)/shim/%.o: $(SRC)/%.c $(wildcard $(SRC)/*.h $(INCLUDE)/*.h) $(OUT)/toolchain
	@mkdir -p $(@D)
	$(CC) -std=c11 -O2 -fPIC -D_GNU_SOURCE $(SHIMFLAGS) -I$(INCLUDE) \
	    -isystem $(LEAN_ROOT)/include -DLEAN_ROOT='"$(LEAN_ROOT)"' \
	    -DLEAN_COMMIT='"$(COMMIT)"' -c -o $@ $<

# A module comes after those of ours that it imports.
imports = $(filter $(MODULES),$(subst .,/,$(shell sed -n 's/^import //p' $(1))))
$(foreach m,$(MODULES),$(eval \
    $(OUT)/$(m).c: $(patsubst %,$(OUT)/%.c,$(call imports,$(SRC)/$(m).lean))))
