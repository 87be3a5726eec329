PROGRAMS += build/bin/worker
$(eval $(call program,bin/worker,$(wildcard worker/*.c),))
