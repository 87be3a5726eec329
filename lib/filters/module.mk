build/obj/lib.a: build/obj/filters.o

build/obj/compile-filters: $(call objects,lib/filters/compile.c lib/rights.c)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lseccomp

build/obj/filters.o: build/obj/compile-filters
	$< >$(@:.o=.c)
	$(CC) $(DEFS) $(HARDEN) $(CPPFLAGS) $(CFLAGS) -c -o $@ $(@:.o=.c)

-include build/obj/lib/filters/compile.d
