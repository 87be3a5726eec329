# make            the programs in build/bin, their helpers in build/libexec
# make demo       install what is missing, build, and judge conf/demo.jsonl
# make test       the same set-up, then the tests (T=t/broker for some)
#
# Each folder says what it builds in its own module.mk.

VERSION	:= $(shell sed -n 's/.* VERSION "\(.*\)"/\1/p' lib/proofgate.h)

CFLAGS	?= -O2 -g
WARN	:= -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes \
	   -Wmissing-prototypes -Wpointer-arith -Wvla $(WERROR)
HARDEN	:= -fPIC -fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
DEFS	:= -std=c11 -D_GNU_SOURCE -Ilib
LDLIBS	:= -Wl,-z,relro,-z,now,--as-needed -lseccomp -lbsd -lmd

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all clean demo fixtures test

objects = $(patsubst %.c,build/obj/%.o,$(1))

# $(call program,PATH,SOURCES,LIBRARIES) links build/PATH.
define program
LINKED += $(1)
circles/$(1): $(call objects,$(2))
build/$(1): $(call objects,$(2)) build/obj/lib.a
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) -o $$@ $$^ $(3) $$(LDLIBS)
-include $(patsubst %.c,build/obj/%.d,$(2))
endef

build/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(DEFS) $(WARN) $(HARDEN) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

find = $(sort $(shell find * -name build -prune -o -name '$(1)' -print))
C_SOURCES := $(call find,*.[ch])

# Modules add what ships to PROGRAMS, and what only tests need to FIXTURES.
include $(call find,module.mk) $(wildcard lib/mk/*.mk)

# build/ has the shape of an installation, so programs need only one rule
# to find their files.
build/conf build/prelude:
	@mkdir -p build
	ln -sfn ../$(@F) $@

all: $(PROGRAMS) build/conf build/prelude

fixtures: all $(FIXTURES)

demo: setup
	@$(MAKE) -s -j$$(nproc) all
	build/bin/lexgate conf/demo.jsonl | build/bin/broker -k | \
	    jq -c '{id, verdict, reasons}'

test: setup-test
	@$(MAKE) -s -j$$(nproc) fixtures
	t/run $(T)

clean:
	rm -rf build
