PROGRAMS += build/libexec/engine build/libexec/lib.a build/libexec/include

build/engine/engine: build/obj/lib.a build/lean FORCE
	@$(MAKE) -s -f prelude/engine.mk LEAN_ROOT=$$(readlink -f build/lean) \
	    OUT=build/engine LIB=build/obj/lib.a INCLUDE=lib \
	    SHIMFLAGS='$(WARN) $(HARDEN)'
.PHONY: FORCE

# The archive and its headers ship so that engines can be built elsewhere.
build/libexec/engine: build/engine/engine
build/libexec/lib.a: build/obj/lib.a
build/libexec/engine build/libexec/lib.a:
	install -D -m $(if $(filter %.a,$@),644,755) $< $@

build/libexec/include: $(wildcard lib/*.h)
	rm -rf $@
	install -D -m 644 -t $@ $^
