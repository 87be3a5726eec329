FUZZ += fuzz-certificate

.PHONY: fuzz-certificate
fuzz-certificate: build/libexec/engine
	t/certificate/fuzz.py $< $(FUZZ_SECONDS) 1000000000
