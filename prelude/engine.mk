# Builds the fast engine, OUT/engine, for the Lean in LEAN_ROOT:
#
#	make -f engine.mk LEAN_ROOT=prefix OUT=folder LIB=lib.a
#
# It runs on users' machines too, for their own toolchains, so it needs only a
# C compiler, and the headers of lib/ in a folder "include" beside LIB.

PART	:= Fast
.DEFAULT_GOAL := $(OUT)/engine
include $(dir $(lastword $(MAKEFILE_LIST)))lean.mk

INCLUDE	?= $(dir $(LIB))include
SHIM	:= $(patsubst $(SRC)/Fast/%.c,$(OUT)/shim/%.o,$(wildcard $(SRC)/Fast/*.c))

$(OUT)/engine: $(MODULES:%=$(OUT)/%.fast.o) $(SHIM) $(LIB)
	$(CC) -o $@ $^ -Wl,--no-as-needed $(MALLOC) \
	    -L$(LEANLIB) -Wl,-z,relro,-z,now,--as-needed \
	    -Wl,--enable-new-dtags,--allow-shlib-undefined \
	    -Wl,-rpath,"$$REAL_ROOT/lib/lean" $(SHARED) \
	    -l:libseccomp.so.2 -l:libbsd.so.0 -ldl -lm -pthread

$(OUT)/%.fast.o: $(OUT)/%.c
	$(CC) -O1 -w -DNDEBUG -fPIC -I$(LEAN_ROOT)/include -c -o $@ $<

$(OUT)/shim/%.o: $(SRC)/Fast/%.c $(wildcard $(SRC)/Fast/*.h $(INCLUDE)/*.h $(INCLUDE)/*/*.h) $(OUT)/toolchain
	@mkdir -p $(@D)
	$(CC) -std=c11 -O2 -fPIC -D_GNU_SOURCE $(SHIMFLAGS) -I$(INCLUDE) \
	    -isystem $(LEAN_ROOT)/include -DLEAN_ROOT="\"$$REAL_ROOT\"" \
	    -DLEAN_COMMIT='"$(COMMIT)"' -c -o $@ $<
