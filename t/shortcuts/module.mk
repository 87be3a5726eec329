FUZZ += fuzz-shortcuts

.PHONY: fuzz-shortcuts
fuzz-shortcuts: all
	PATH=$$PWD/build/bin:$$PWD/build/lean/bin:$$PATH \
	    t/shortcuts/compare.py $$(date +%s) $(FUZZ_SECONDS) '' --all-errors --portable
