# make fuzz        every fuzzer in turn, each for FUZZ_SECONDS
# make fuzz-NAME   the libFuzzer target t/fuzz/NAME.c alone
#
# A target may have a NAME.dict and a folder NAME.seeds beside it.  What it
# learns stays in build/fuzz/NAME.corpus, and an input that breaks it is saved
# as build/fuzz/NAME.crash-*.  A module with a fuzzer of another kind adds the
# make target that runs it to FUZZ.

FUZZ_SECONDS	?= 600
FUZZ_CC		:= clang -O1 -g -fsanitize=address,undefined \
		   -fno-sanitize-recover=all
FUZZ_NAMES	:= $(basename $(notdir $(wildcard t/fuzz/*.c)))
FUZZ_OBJECTS	:= $(patsubst %.c,build/fuzz/obj/%.o,$(filter-out %/main.c lib/confine/%, \
		   $(wildcard lib/*/*.c lexgate/*/*.c worker/*.c) \
		   broker/http/header.c broker/http/snippets.c))
FUZZ		+= $(FUZZ_NAMES:%=fuzz-%)

.PHONY: fuzz $(FUZZ_NAMES:%=fuzz-%)

fuzz: setup-bench
	@$(MAKE) -s -j$$(nproc) fixtures $(FUZZ_NAMES:%=build/fuzz/%)
	@$(MAKE) -s -k $(FUZZ)
	@echo "fuzz: $(words $(FUZZ)) fuzzers, no findings"

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: build/fuzz/%
	@mkdir -p $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -verbosity=0 \
	    -print_final_stats=1 -artifact_prefix=$<. \
	    $(addprefix -dict=,$(wildcard t/fuzz/$*.dict)) \
	    $<.corpus $(wildcard t/fuzz/$*.seeds)

$(FUZZ_NAMES:%=build/fuzz/%): build/fuzz/%: build/fuzz/obj/t/fuzz/%.o \
    build/fuzz/obj/all.a | build/conf
	$(FUZZ_CC) -fsanitize=fuzzer -o $@ $^ -lz $(LDLIBS)

# Thin, so that two folders may each have a file of one name.
build/fuzz/obj/all.a: $(FUZZ_OBJECTS)
	rm -f $@
	$(AR) rcsT $@ $^

build/fuzz/obj/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) -fsanitize=fuzzer-no-link $(DEFS) -MMD -MP -c -o $@ $<

-include $(wildcard build/fuzz/obj/*/*.d build/fuzz/obj/*/*/*.d)
