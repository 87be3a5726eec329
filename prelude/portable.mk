# Builds the portable engine, OUT/portable, for the Lean in LEAN_ROOT:
#
#	make -f portable.mk LEAN_ROOT=prefix OUT=folder
#
# It needs only that toolchain's lean and leanc.  OUT may be shared with
# engine.mk, and then the core is compiled to C once.

PART	:= Portable
.DEFAULT_GOAL := $(OUT)/portable
include $(dir $(lastword $(MAKEFILE_LIST)))lean.mk

LEANC	:= PATH="$$REAL_ROOT/bin:$$PATH" $(LEAN_ROOT)/bin/leanc
LINK	= $(LEANC) -o $@ $^ -rdynamic $(MALLOC:%=-Wl,--no-as-needed %)

# Lean's shared library keeps the program small.  An older leanc cannot use it.
$(OUT)/portable: $(MODULES:%=$(OUT)/%.portable.o) $(OUT)/Portable/Commit.portable.o
	$(LINK) -leanshared -Wl,--as-needed,-rpath,"$$REAL_ROOT/lib/lean" $(SHARED) \
	    2>/dev/null && $@ --toolchain >/dev/null || $(LINK)

# Lean's own githash is that of whichever runtime the program has loaded.
$(OUT)/Portable/Main.c: $(OUT)/Portable/Commit.c
$(OUT)/Portable/Commit.c: $(OUT)/toolchain
	@mkdir -p $(@D)
	echo 'def Proofgate.Portable.builtFor : String := "$(COMMIT)"' >$(@:.c=.lean)
	$(COMPILE) -R $(OUT) $(@:.c=.lean)

# leanc may remark on libraries that it was not asked to link.
$(OUT)/%.portable.o: $(OUT)/%.c
	said=$$($(LEANC) -O1 -w -DNDEBUG -c -o $@ $< 2>&1) || { echo "$$said"; false; }
