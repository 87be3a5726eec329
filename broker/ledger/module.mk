PROGRAMS += build/libexec/ledger
$(eval $(call program,libexec/ledger,$(wildcard broker/ledger/*.c),-lsqlite3))

# make bench-ledger [JOBS=FILES] [ROWS=N]
.PHONY: bench-ledger
bench-ledger: all
	ROWS=$(ROWS) t/bench/ledger $(JOBS)
