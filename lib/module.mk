build/obj/lib.a: $(call objects,$(wildcard lib/*.c))
	rm -f $@
	$(AR) rcs $@ $^

-include $(wildcard build/obj/lib/*.d)
