PROGRAMS += build/libexec/launcher build/libexec/confine.so \
	    build/libexec/lib.a build/libexec/include engines describer

$(eval $(call program,libexec/launcher,prelude/launcher/main.c))

build/libexec/confine.so: build/obj/prelude/launcher/preload.o build/obj/lib.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--exclude-libs,ALL -o $@ $^ $(LDLIBS)
-include build/obj/prelude/launcher/preload.d

# $(call engine,NAME,WORDS) builds libexec/NAME if this Lean allows it.
# broker makes do with either, and says what the compiler said if it has none.
# NAME.sources says what it was built from, so that a stale one is not used.
engine = sources=$$(build/libexec/toolchain --sources) || exit; \
	if $(MAKE) -s -f prelude/$(1).mk LEAN_ROOT=build/lean \
	    OUT=build/engine LIB=build/obj/lib.a INCLUDE=lib \
	    SHIMFLAGS='$(WARN) $(HARDEN)' >build/$(1).log 2>&1; then \
		cat build/$(1).log; \
		cmp -s build/engine/$(1) build/libexec/$(1) || \
		    install -D build/engine/$(1) build/libexec/$(1); \
		echo $$sources | cmp -s - build/libexec/$(1).sources || \
		    echo $$sources >build/libexec/$(1).sources; \
	else \
		rm -f build/libexec/$(1); \
		echo "note: the $(2) engine does not build on this Lean;" \
		    "build/$(1).log says why" >&2; \
	fi

.PHONY: engines
engines: build/obj/lib.a build/lean build/libexec/toolchain build/prelude
	+@$(call engine,engine,fast)
	+@$(call engine,portable,portable)

# Without this, toolchain runs the script itself, or asks Lake's commands.
.PHONY: describer
describer: build/lean
	+@mkdir -p build/libexec; \
	if $(MAKE) -s -f prelude/describe.mk LEAN_ROOT=build/lean \
	    OUT=build/describe >build/describe.log 2>&1; then \
		install -C build/describe/describe build/libexec && \
		install -C -m 644 build/describe/describe.source build/libexec; \
	else \
		rm -f build/libexec/describe*; \
	fi

# The archive and its headers ship so that engines can be built elsewhere.
build/libexec/lib.a: build/obj/lib.a
	install -D -m 644 $< $@

build/libexec/include: $(wildcard lib/*.h lib/*/*.h)
	rm -rf $@
	for h in $(^:lib/%=%); do install -D -m 644 lib/$$h $@/$$h || exit; done
