# Builds lake/Describe.lean as a program, OUT/describe, for the Lean in LEAN_ROOT.
# As a script it spends seconds on importing Lake.  OUT/describe.source holds
# Lean's commit and the script, so that a stale program is not used.

PART	:= lake
.DEFAULT_GOAL := $(OUT)/describe
include $(dir $(lastword $(MAKEFILE_LIST)))lean.mk

$(OUT)/describe: $(OUT)/lake/Describe.c
	$(CC) -w -DNDEBUG -I$(LEAN_ROOT)/include -o $@ $< -L$(LEANLIB) \
	    -Wl,-z,relro,-z,now,--as-needed,--allow-shlib-undefined $(SHARED)
	echo "$(COMMIT)" | cat - $(SRC)/lake/Describe.lean >$@.source
