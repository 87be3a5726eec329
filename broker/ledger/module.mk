PROGRAMS += build/libexec/ledger
$(eval $(call program,libexec/ledger,$(wildcard broker/ledger/*.c),-lsqlite3))
