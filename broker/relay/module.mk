# relay is built only where libnats is; nothing else needs it.
HAVE_NATS ?= $(shell $(CC) $(CPPFLAGS) -E -include nats/nats.h -x c /dev/null \
	>/dev/null 2>&1 && echo yes)

ifeq ($(HAVE_NATS),yes)
PROGRAMS += build/bin/relay
$(eval $(call program,bin/relay,$(wildcard broker/relay/*.c),-lnats -pthread))
endif

# make bench-relay [JOBS="FILE..."]
.PHONY: bench-relay
bench-relay: fixtures
	t/bench/relay $(JOBS)
