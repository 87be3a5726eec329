PROGRAMS += build/bin/supervisor
$(eval $(call program,bin/supervisor,$(wildcard supervisor/*.c),))

.PHONY: bench-jail
bench-jail: fixtures
	t/bench/jail $(JOBS)
