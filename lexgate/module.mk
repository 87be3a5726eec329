PROGRAMS += build/bin/lexgate
$(eval $(call program,bin/lexgate,$(wildcard lexgate/*.c lexgate/*/*.c),-lz))

# make bench-lexgate FILES='a.jsonl b.jsonl' measures on jobs of your own.
.PHONY: bench-lexgate
bench-lexgate: build/bin/lexgate build/conf
	t/bench/lexgate build/bin/lexgate $(FILES)
