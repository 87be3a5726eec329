PROGRAMS += build/bin/broker
$(eval $(call program,bin/broker,$(wildcard broker/core/*.c broker/spawner/*.c),))

.PHONY: bench-broker
bench-broker: all build/t/scripted
	t/bench/broker
