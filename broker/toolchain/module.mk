PROGRAMS += build/libexec/toolchain
$(eval $(call program,libexec/toolchain,$(wildcard broker/toolchain/*.c),-lxxhash))

# The pin names the verifier by the sources that have a say in a verdict, so
# that two machines with different compilers agree.
# Every folder counts but those named here.
BYSTANDERS := broker/front/% broker/http/% broker/ledger/% broker/relay/% \
	      broker/reverify/% broker/tally/% t/%
DECIDING := $(filter-out $(BYSTANDERS),$(C_SOURCES))
SOURCES_HASH := $(firstword $(shell sha256sum $(DECIDING) | sha256sum))

build/obj/broker/toolchain/pin.o: build/obj/sources-$(SOURCES_HASH)
build/obj/broker/toolchain/pin.o $(addsuffix /broker/toolchain/pin.c,tidy werror): \
    private DEFS += -DSOURCES_HASH='"$(SOURCES_HASH)"'

build/obj/sources-$(SOURCES_HASH):
	@mkdir -p $(@D)
	@rm -f $(@D)/sources-*
	@touch $@

# make bench-first-start PROJECT=FOLDER REPL=BINARY
.PHONY: bench-first-start
bench-first-start: all
	t/bench/first-start $(PROJECT) $(REPL)
