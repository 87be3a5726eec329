# httpgate is built only where libmicrohttpd is; nothing else needs it.
HAVE_MHD ?= $(shell $(CC) $(CPPFLAGS) -E -include microhttpd.h -x c /dev/null \
	>/dev/null 2>&1 && echo yes)

ifeq ($(HAVE_MHD),yes)
PROGRAMS += build/bin/httpgate
$(eval $(call program,bin/httpgate,$(wildcard broker/http/*.c),-lmicrohttpd))
endif

# make bench-http [JOBS=FILE]
# make stress-http [STRESS_SECONDS=N]
STRESS_SECONDS ?= 120

.PHONY: bench-http stress-http
bench-http: all
	t/bench/http $(filter %.jsonl,$(JOBS))

stress-http: fixtures
	PATH="$(CURDIR)/build/bin:$$PATH" t/httpgate/stress.py \
	    build/t/scripted $(STRESS_SECONDS)
