LIB_SOURCES := $(filter-out %/compile-filters.c,$(wildcard lib/*/*.c))

build/obj/lib.a: $(call objects,$(LIB_SOURCES)) build/obj/filters.o
	rm -f $@
	$(AR) rcs $@ $^

# The table of rights is compiled into seccomp filters now, not at each start.
build/obj/compile-filters: $(call objects,$(addprefix lib/confine/,compile-filters.c rights.c))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lseccomp

build/obj/filters.o: build/obj/compile-filters
	$< >$(@:.o=.c)
	$(CC) $(DEFS) $(HARDEN) $(CPPFLAGS) $(CFLAGS) -c -o $@ $(@:.o=.c)

-include $(wildcard build/obj/lib/*/*.d)
