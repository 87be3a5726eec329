PROGRAMS += build/libexec/toolchain
$(eval $(call program,libexec/toolchain,$(wildcard broker/toolchain/*.c),-lxxhash))

# The pin names the verifier by the sources that have a say in a verdict, so
# that two machines with different compilers agree.
DECIDING := $(sort $(wildcard $(foreach d,lib lexgate lexgate/* broker broker/spawner \
	    broker/toolchain worker supervisor prelude/launcher,$(d)/*.c $(d)/*.h)))
SOURCES_HASH := $(firstword $(shell sha256sum $(DECIDING) | sha256sum))

build/obj/broker/toolchain/pin.o: build/obj/sources-$(SOURCES_HASH)
build/obj/broker/toolchain/pin.o $(addsuffix /broker/toolchain/pin.c,tidy werror): \
    private DEFS += -DSOURCES_HASH='"$(SOURCES_HASH)"'

build/obj/sources-$(SOURCES_HASH):
	@mkdir -p $(@D)
	@rm -f $(@D)/sources-*
	@touch $@

.PHONY: bench-native
bench-native: all
	t/bench/native
