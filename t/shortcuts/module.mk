FUZZ += fuzz-shortcuts

# One file for each of FUZZ_SECONDS takes about that long.
.PHONY: fuzz-shortcuts
fuzz-shortcuts: all
	PATH=$$PWD/build/bin:$$PWD/build/lean/bin:$$PATH \
	    t/shortcuts/compare.py $$(date +%s) $(FUZZ_SECONDS) '' --all-errors --portable
